#include "partitions/whole_number.hpp"

#include <algorithm>
#include <string>

namespace partita {
namespace {

constexpr Wide huge = Wide{1'000'000'000'000'000} * 1'000'000'000'000'000;

bool take(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

int take_sign(std::string_view& text) {
  if (take(text, "-")) return -1;
  take(text, "+");
  return 1;
}

std::string take_digits(std::string_view& text) {
  std::string digits;
  while (!text.empty()) {
    const char next = text.front();
    if (take(text, "0123456789"))
      digits += next;
    else if (digits.empty() || !take(text, "_"))
      break;
  }
  return digits;
}

Wide value_of(std::string_view digits) {
  Wide value = 0;
  for (const char digit : digits) value = std::min(huge, value * 10 + (digit - '0'));
  return value;
}

}  // namespace

std::optional<Wide> parse_whole(std::string_view text) {
  const int sign = take_sign(text);
  std::string digits = take_digits(text);
  Wide exponent = 0;
  if (take(text, ".")) {
    const std::string fraction = take_digits(text);
    digits += fraction;
    exponent -= static_cast<Wide>(fraction.size());
  }
  if (take(text, "eE")) {
    const int exponent_sign = take_sign(text);
    const std::string exponent_digits = take_digits(text);
    if (exponent_digits.empty()) return std::nullopt;
    exponent += exponent_sign * value_of(exponent_digits);
  }
  if (digits.empty() || !text.empty()) return std::nullopt;

  for (; exponent < 0 && !digits.empty(); ++exponent, digits.pop_back())
    if (digits.back() != '0') return std::nullopt;
  digits.append(static_cast<std::size_t>(std::clamp<Wide>(exponent, 0, 31)), '0');
  return sign * value_of(digits);
}

}  // namespace partita
