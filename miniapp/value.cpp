#include "miniapp/value.hpp"

#include <fmt/format.h>

namespace partita {

std::string to_string(const Facts& facts, const char* separator) {
  std::string text;
  for (const auto& [name, value] : facts)
    text += (text.empty() ? "" : separator) + name + "=" +
            std::visit([](const auto& known) { return fmt::format("{}", known); }, value);
  return text;
}

const Scalar* find_fact(const Facts& facts, const std::string& name) {
  for (const auto& fact : facts)
    if (fact.first == name) return &fact.second;
  return nullptr;
}

}  // namespace partita
