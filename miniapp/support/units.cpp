#include "miniapp/support/units.hpp"

#include <fmt/format.h>

namespace partita {

std::string with_commas(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string as_bytes(double bytes) {
  return scaled(bytes, {"B", "kB", "MB", "GB", "TB", "PB", "EB"});
}

std::string counted(std::int64_t count, const char* one, const char* many) {
  return with_commas(count) + " " + (count == 1 ? one : many);
}

}  // namespace partita
