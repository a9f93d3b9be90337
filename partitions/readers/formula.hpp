// The arithmetic that AMReX, WarpX and Parthenon allow in a value.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace partita::detail {

enum class Arithmetic {
  whole,      // AMReX's IParser, in which 7/2 is 3
  real,       // AMReX's Parser, which WarpX uses
  parthenon,  // likewise, except that ^ is no power
};

using ValueOfName = std::function<std::optional<double>(const std::string& name)>;

// Takes numbers, names, + - * / and a power, parentheses, and a few functions of one argument. For
// anything else it gives nothing, as it does for an unknown name or a result that is not finite.
std::optional<double> evaluate(std::string_view formula, Arithmetic arithmetic,
                               const ValueOfName& value_of);

}  // namespace partita::detail
