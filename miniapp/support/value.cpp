#include "miniapp/support/value.hpp"

#include <fmt/format.h>

namespace partita {

std::string scalar_text(const Scalar& scalar) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, scalar);
}

std::string to_string(const Facts& facts, const char* separator) {
  std::string text;
  for (const auto& [name, value] : facts)
    text += (text.empty() ? "" : separator) + name + "=" + scalar_text(value);
  return text;
}

}  // namespace partita
