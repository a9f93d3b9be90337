#include "partitions/readers/formula.hpp"

#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "partitions/text/text.hpp"

namespace partita::detail {
namespace {

// Whatever is not understood has this value, which no operation here turns into a number.
constexpr double not_understood = std::numeric_limits<double>::quiet_NaN();

class Formula {
 public:
  Formula(std::string_view text, Arithmetic arithmetic, const ValueOfName& value_of)
      : rest_(text), arithmetic_(arithmetic), value_of_(value_of) {}

  double all() {
    const double value = sum();
    return trimmed(rest_).empty() ? value : not_understood;
  }

 private:
  bool take(std::string_view symbol) {
    rest_ = trimmed(rest_);
    if (!starts_with(rest_, symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  double kept(double value) const {
    return arithmetic_ == Arithmetic::whole ? std::trunc(value) : value;
  }

  double sum() {
    for (double value = product();;) {
      if (take("+"))
        value += product();
      else if (take("-"))
        value -= product();
      else
        return value;
    }
  }

  double product() {
    for (double value = signed_power();;) {
      if (take("*"))
        value *= signed_power();
      else if (take("/"))
        value = kept(value / signed_power());
      else
        return value;
    }
  }

  // The codes disagree on a power of a power, so that is left unread.
  double signed_power() {
    const double sign = take_sign();
    const double base = operand();
    if (!take("**") && (arithmetic_ == Arithmetic::parthenon || !take("^"))) return sign * base;
    const double exponent_sign = take_sign();
    const double exponent = exponent_sign * operand();
    return std::isnan(base + exponent) ? not_understood : sign * kept(std::pow(base, exponent));
  }

  double take_sign() {
    if (take("-")) return -1;
    take("+");
    return 1;
  }

  double operand() {
    if (take("(")) return up_to_closing_parenthesis();
    if (rest_.empty()) return not_understood;
    return std::isalpha(static_cast<unsigned char>(rest_[0])) != 0 ? named() : number();
  }

  double up_to_closing_parenthesis() {
    const double value = sum();
    return take(")") ? value : not_understood;
  }

  double number() {
    double value = not_understood;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    rest_.remove_prefix(end - rest_.data());
    return kept(value) == value ? value : not_understood;
  }

  double named() {
    static const std::map<std::string, double (*)(double)> functions{
        {"abs", std::fabs},    {"ceil", std::ceil}, {"exp", std::exp},
        {"floor", std::floor}, {"log", std::log},   {"sqrt", std::sqrt}};
    const std::string name(rest_.substr(0, rest_.find_first_of(" \t+-*/^()")));
    rest_.remove_prefix(name.size());
    const bool is_real = arithmetic_ != Arithmetic::whole;
    if (const auto function = functions.find(name); function != functions.end() && take("("))
      return is_real || name == "abs" ? function->second(up_to_closing_parenthesis())
                                      : not_understood;
    return value_of_(name).value_or(is_real && name == "pi" ? M_PI : not_understood);
  }

  std::string_view rest_;
  Arithmetic arithmetic_;
  const ValueOfName& value_of_;
};

}  // namespace

std::optional<double> evaluate(std::string_view formula, Arithmetic arithmetic,
                               const ValueOfName& value_of) {
  constexpr std::size_t longest = 500;  // which bounds the depth of parentheses
  if (formula.size() > longest) return std::nullopt;
  const double value = Formula(formula, arithmetic, value_of).all();
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace partita::detail
