#include "partitions/readers/parm_parse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <regex>

#include "partitions/text/text.hpp"
#include "partitions/whole_number.hpp"

namespace partita::detail {
namespace {

// Follows #if and its like. AMReX evaluates only tests of AMREX_SPACEDIM and AMREX_USE_GPU.
class Conditions {
 public:
  explicit Conditions(const AmrexBuild& build) : build_(build) {}

  void note(std::string_view line, int number) {
    static const std::regex directive(R"(#\s*(if|ifdef|ifndef|elif|else|endif)\b\s*(.*))");
    static const std::regex names_a_macro(R"([(!\s]*(defined|[0-9A-Z_]{2,}|\d)\b.*)");
    constexpr std::size_t longest = 200;  // std::regex recurses for each character
    const std::string text(trimmed(line).substr(0, longest));
    std::smatch match;
    if (!starts_with(text, "#") || !std::regex_match(text, match, directive)) return;
    const std::string kind = match[1];
    const std::string rest = match[2];
    const bool takes_test = kind != "else" && kind != "endif";
    const bool is_prose = takes_test ? !std::regex_match(rest, names_a_macro)
                                     : !rest.empty() && rest[0] != '/' && rest[0] != '#';
    // A blank after the # makes "# if AMR is on" a remark, unless the line names an AMREX_ macro.
    const bool is_remark = takes_test && text[1] != kind[0] && !contains(rest, "AMREX_");
    if (is_prose || is_remark) return;
    if (starts_with(kind, "if")) open_.emplace_back();
    if (open_.empty()) return;
    if (kind == "endif") return open_.pop_back();
    Branches& branches = open_.back();
    const std::optional<bool> holds = takes_test ? test(kind, rest) : true;
    if (!holds) branches.unknown_line = number;
    branches.is_on = !branches.was_on && holds.value_or(false);
    branches.was_on |= branches.is_on;
  }

  bool are_met() const {
    return std::all_of(open_.begin(), open_.end(),
                       [](const Branches& one) { return one.is_on || one.unknown_line > 0; });
  }

  std::string doubt() const {
    for (const Branches& one : open_)
      if (one.unknown_line > 0)
        return fmt::format("depends on the test on line {}, which AMReX does not evaluate",
                           one.unknown_line);
    return "";
  }

 private:
  struct Branches {
    bool is_on = false;
    bool was_on = false;
    int unknown_line = 0;
  };

  std::optional<bool> test(const std::string& kind, const std::string& text) const {
    static const std::regex dimensions(R"(\(?\s*AMREX_SPACEDIM\s*(<=?|>=?|==|!=)\s*([123])\s*\)?)");
    if (kind == "ifdef" || kind == "ifndef")
      return text == "AMREX_USE_GPU" ? std::optional(build_.gpu == (kind == "ifdef"))
                                     : std::nullopt;
    std::smatch match;
    if (!std::regex_match(text, match, dimensions)) return std::nullopt;
    const std::string relation = match[1];
    const int excess = build_.dimensions - std::stoi(match[2]);
    if (relation == "!=") return excess != 0;
    return contains(relation, excess < 0 ? "<" : excess > 0 ? ">" : "=");
  }

  AmrexBuild build_;
  std::vector<Branches> open_;
};

// Up to a # that is not between quotation marks.
std::string_view without_comment(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') quoted = !quoted;
    if (line[at] == '#' && !quoted) return line.substr(0, at);
  }
  return line;
}

// The first of `marks` that is neither quoted nor in brackets, or else the text's length.
std::size_t first_in_the_open(std::string_view text, std::string_view marks) {
  bool quoted = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!quoted && depth <= 0 && marks.find(text[at]) != std::string_view::npos) return at;
    if (text[at] == '"') quoted = !quoted;
    if (!quoted) depth += contains("([{", text.substr(at, 1)) - contains(")]}", text.substr(at, 1));
  }
  return text.size();
}

// The name in a line such as "[amr]", which may be empty.
std::optional<std::string> table_in(std::string_view line) {
  line = trimmed(line);
  if (line.size() < 2 || line.front() != '[' || line.back() != ']') return std::nullopt;
  const std::string_view name = trimmed(line.substr(1, line.size() - 2));
  const bool is_name = name.empty() || (std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                                        name.find_first_of(", \t") == std::string_view::npos);
  return is_name ? std::optional(std::string(name)) : std::nullopt;
}

// A word before an = is a name, and its values run to the next name.
std::vector<Parameter> definitions_in(std::string_view text, const std::string& source,
                                      const AmrexBuild& build) {
  std::vector<Parameter> definitions;
  const auto add_values = [&](std::string_view values) {
    if (!definitions.empty()) definitions.back().value.append(" ").append(values);
  };
  Conditions conditions(build);
  std::string table;
  bool in_namelist = false;  // of Fortran's
  bool in_long_string = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole_line = take_line(text);
    std::string_view line = trimmed(without_comment(whole_line));
    const bool was_in_long_string = in_long_string;
    for (std::size_t at = 0; (at = whole_line.find(R"(""")", at)) != std::string_view::npos;
         at += 3)
      in_long_string = !in_long_string && (was_in_long_string || at < whole_line.find('#'));
    if (was_in_long_string) continue;
    conditions.note(whole_line, number);
    if (in_namelist || starts_with(line, "&")) {
      in_namelist = !starts_with(line, "/");
      continue;
    }
    if (!conditions.are_met()) continue;
    const bool awaits_value = !definitions.empty() && trimmed(definitions.back().value).empty();
    if (const auto name = table_in(line); name && !awaits_value) {
      table = name->empty() ? "" : *name + '.';
      continue;
    }
    for (std::size_t equals = 0; (equals = first_in_the_open(line, "=")) < line.size();) {
      const std::string_view before = trimmed(line.substr(0, equals));
      const std::size_t start = before.find_last_of(blanks) + 1;
      const std::string name(before.substr(start));
      add_values(before.substr(0, start));
      definitions.push_back({name == "FILE" || name == "UNSET" ? name : table + name,
                             "",
                             {source, number},
                             false,
                             conditions.doubt()});
      line.remove_prefix(equals + 1);
    }
    add_values(line);
  }
  return definitions;
}

}  // namespace

ParmParse::ParmParse(std::string_view text, const std::string& source,
                     const std::vector<DeckChange>& changes, const AmrexBuild& build)
    : build_(build), folder_(std::filesystem::path(source).parent_path()) {
  add(text, source);
  for (const DeckChange& change : changes)
    if (change.key == "UNSET")
      define({change.key, change.value, change.origin});
    else
      parameters_.change(change);
}

void ParmParse::add(std::string_view text, const std::string& source) {
  for (Parameter& definition : definitions_in(text, source, build_)) define(std::move(definition));
}

void ParmParse::define(Parameter definition) {
  const bool is_directive = definition.key == "FILE" || definition.key == "UNSET";
  if (!is_directive) return parameters_.set(std::move(definition));
  if (!definition.doubt.empty()) definition.fail(definition.doubt + "; take that test out");
  const std::vector<std::string> names = values_of(definition);
  if (definition.key == "UNSET") {
    for (const std::string& name : names) parameters_.unset(name);
    return;
  }
  const std::string text =
      included_text(definition, folder_ / (names.empty() ? "" : names[0]), files_);
  add(text, files_.back().string());
}

std::vector<std::string> ParmParse::values_of(const Parameter& parameter) {
  std::string_view rest = trimmed(parameter.value);
  const bool is_list = rest.size() > 1 && first_in_the_open(rest, " \t+-*/^") == rest.size() &&
                       (rest[0] == '[' || (rest[0] == '(' && contains(rest, ",")));
  if (is_list) rest = rest.substr(1, rest.size() - 2);
  std::vector<std::string> values;
  while (!rest.empty()) {
    const std::string_view value = rest.substr(0, first_in_the_open(rest, " \t\v\f,\\"));
    if (!value.empty()) values.emplace_back(unquoted(value));
    rest.remove_prefix(std::min(rest.size(), value.size() + 1));
  }
  return values;
}

std::string ParmParse::word(const Parameter& parameter, std::size_t position) {
  const std::vector<std::string> values = values_of(parameter);
  if (position >= values.size())
    parameter.refuse(fmt::format("needs a value for {}, but has {}",
                                 position == 0 ? "level 0" : "each axis", values.size()));
  return values[position];
}

std::int64_t ParmParse::whole(const Parameter& parameter, std::size_t position, std::int64_t least,
                              Arithmetic arithmetic) {
  const std::string text = word(parameter, position);
  // AMReX ends a value at a blank, and in some versions after a leading parenthesis has closed.
  const auto is_cut = [](std::string_view value) {
    return value.empty() || contains("*/^", value.substr(0, 1)) ||
           contains("+-*/^", value.substr(value.size() - 1));
  };
  const std::vector<std::string> values = values_of(parameter);
  const bool may_be_cut = starts_with(text, "(") && !contains(parameter.value, '"' + text) &&
                          first_in_the_open(text, "+-*/^") < text.size();
  if (may_be_cut || std::any_of(values.begin(), values.end(), is_cut))
    parameter.refuse(fmt::format("is {}, and AMReX needs quotation marks around such a formula",
                                 excerpt(trimmed(parameter.value))));
  if (parse_whole(text))
    return whole_within(text, least, limits::index, parameter.key, parameter.origin);
  int lookups = 0;
  const std::optional<double> value = number(text, arithmetic, lookups);
  if (!value)
    parameter.refuse(
        fmt::format("must be whole numbers, and {} cannot be worked out as one", excerpt(text)));
  return whole_within(fmt::format("{:.0f}", std::round(*value)), least, limits::index,
                      parameter.key, parameter.origin);
}

// WarpX and others keep their names in my_constants.
std::optional<double> ParmParse::number(std::string_view text, Arithmetic arithmetic,
                                        int& lookups) {
  constexpr int most_lookups = 100;  // names may refer to each other
  return evaluate(text, arithmetic, [&](const std::string& name) -> std::optional<double> {
    const Parameter* named = parameters_.find(name);
    if (named == nullptr) named = parameters_.find("my_constants." + name);
    const std::string truth = lower_case(name);
    if (named == nullptr && (truth == "true" || truth == "t")) return 1;
    if (named == nullptr && (truth == "false" || truth == "f")) return 0;
    if (named == nullptr || ++lookups > most_lookups) return std::nullopt;
    const std::vector<std::string> values = values_of(*named);
    if (arithmetic == Arithmetic::whole && values.size() != 1) return std::nullopt;
    return number(fmt::format("{}", fmt::join(values, " ")), arithmetic, lookups);
  });
}

}  // namespace partita::detail
