#include "miniapp/support/value.hpp"

#include <fmt/format.h>

namespace partita {

std::string to_string(const Facts& facts, const char* separator) {
  std::string text;
  for (const auto& [name, value] : facts)
    text += (text.empty() ? "" : separator) + name + "=" +
            std::visit([](const auto& known) { return fmt::format("{}", known); }, value);
  return text;
}

}  // namespace partita
