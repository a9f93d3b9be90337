// The text of an Athena++, AthenaK or Parthenon input deck: <section> lines, and key = value.
#pragma once

#include "partitions/readers/parameters.hpp"

namespace partita::detail {

class Deck {
 public:
  Deck(std::string_view text, const std::string& source);

  Parameters& parameters() { return parameters_; }  // as section/key
  const std::string& source() const { return source_; }

  // The sections whose names start so, and that hold anything.
  std::vector<std::string> sections_from(const std::string& start) const;

  // Throws InputError, at the section's line, if the key is absent.
  const Parameter& required(const std::string& section, const std::string& key);

  std::string word(const std::string& key, const std::string& fallback = "");
  bool flag(const std::string& key);  // false if absent

 private:
  std::string source_;
  Parameters parameters_;
  std::map<std::string, int> section_lines_;
};

// These read the number that the value starts with, as the codes do through atoi and atof.
std::int64_t leading_whole(const Parameter& parameter, std::int64_t least, std::int64_t most);
std::optional<double> leading_real(const Parameter& parameter);

}  // namespace partita::detail
