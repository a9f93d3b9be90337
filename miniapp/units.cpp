#include "miniapp/units.hpp"

#include <fmt/format.h>

#include <initializer_list>

namespace partita {
namespace {

std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return three_digits(value) + " " + *unit;
}

}  // namespace

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value,
                     value >= 99.95 || value == 0 ? 0
                     : value >= 9.995             ? 1
                     : value >= 0.9995            ? 2
                                                  : 3);
}

std::string with_commas(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string as_seconds(double seconds) { return scaled(seconds * 1e9, {"ns", "us", "ms", "s"}); }

std::string as_bytes(double bytes) {
  return scaled(bytes, {"B", "kB", "MB", "GB", "TB", "PB", "EB"});
}

std::string counted(std::int64_t count, const char* one, const char* many) {
  return with_commas(count) + " " + (count == 1 ? one : many);
}

}  // namespace partita
