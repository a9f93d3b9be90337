// The text of an AMReX inputs file, as ParmParse reads it.
#pragma once

#include "partitions/readers/formula.hpp"
#include "partitions/readers/parameters.hpp"

namespace partita::detail {

// What #if can ask about.
struct AmrexBuild {
  int dimensions = 3;
  bool gpu = false;
};

class ParmParse {
 public:
  ParmParse(std::string_view text, const std::string& source,
            const std::vector<DeckChange>& changes, const AmrexBuild& build);

  Parameters& parameters() { return parameters_; }
  const std::vector<std::filesystem::path>& included_files() const { return files_; }

  // Without their quotation marks, and with lists taken apart.
  static std::vector<std::string> values_of(const Parameter& parameter);

  // These refuse a value that is absent, or is not understood.
  static std::string word(const Parameter& parameter, std::size_t position);
  std::int64_t whole(const Parameter& parameter, std::size_t position, std::int64_t least,
                     Arithmetic arithmetic = Arithmetic::whole);

 private:
  void add(std::string_view text, const std::string& source);
  void define(Parameter definition);
  std::optional<double> number(std::string_view text, Arithmetic arithmetic, int& lookups);

  AmrexBuild build_;
  std::filesystem::path folder_;  // that the code is taken to run in
  Parameters parameters_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace partita::detail
