// The text of an Athena++, AthenaK or Parthenon input deck: <section> lines, and key = value.
#pragma once

#include "partitions/readers/parameters.hpp"

namespace partita::detail {

class Deck {
 public:
  Deck(std::string_view text, const std::string& source);

  Parameters& parameters() { return parameters_; }  // as section/key
  const std::string& source() const { return source_; }
  const std::vector<std::filesystem::path>& included_files() const { return files_; }
  const std::map<std::string, Origin>& sections() const { return sections_; }

  // The sections whose names start so, and that hold anything.
  std::vector<std::string> sections_from(const std::string& start) const;

  // Throws InputError, at the section's line, if the key is absent.
  const Parameter& required(const std::string& section, const std::string& key);

  // These refuse a value that is not understood.
  std::int64_t whole(const Parameter& parameter, std::int64_t least, std::int64_t most);
  double real(const Parameter& parameter);
  double real_or(const std::string& key, double fallback);
  std::string word(const Parameter& parameter);
  std::string word(const std::string& key, const std::string& fallback = "");
  bool flag(const std::string& key);  // false if absent

  // The first value that was read as a formula, a name or a quoted word, or null. Only Parthenon's
  // newer parser reads such a value in the same way.
  const Parameter* first_formula() const { return first_formula_; }

 private:
  void add(std::string_view text, const std::string& source);
  void open_section(std::string_view header, const Origin& origin);
  void take_statement(std::string_view line, const Origin& origin);
  std::string key_for(std::string_view name);

  bool reads_formulas() const;
  const Parameter* named_in(const Parameter& parameter, const std::string& name);
  std::optional<double> number(const Parameter& parameter, int& lookups);

  std::string source_;
  Parameters parameters_;
  std::map<std::string, Origin> sections_;
  std::vector<std::filesystem::path> files_;
  std::string section_;
  std::string parent_;  // of a section whose name starts with ../
  bool has_formula_syntax_ = false;
  std::optional<Origin> first_loop_;
  const Parameter* first_formula_ = nullptr;
};

}  // namespace partita::detail
