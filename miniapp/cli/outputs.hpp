// All that a command writes. No output may take the place of an input, or of another output.
#pragma once

#include "miniapp/cli/commands.hpp"
#include "miniapp/input/case.hpp"
#include "miniapp/support/output_file.hpp"

namespace partita {

class Outputs {
 public:
  using Writer = std::function<void(std::ostream&)>;

  Outputs(std::vector<std::filesystem::path> inputs, const Console& console)
      : inputs_(std::move(inputs)), console_(console) {}

  // These come before the work, and throw InputError. An empty name is an output not wanted.
  void add(const std::string& name, Writer write);
  void add_those_of_workloads(const Case& the_case);  // which write them themselves

  void cancel(const std::string& name);

  // Writes everything that it can, and says what it could not. Returns whether all was written.
  bool write(const Writer& write_text) const;

 private:
  std::vector<std::filesystem::path> inputs_;
  const Console& console_;
  std::vector<std::pair<OutputFile, Writer>> files_;
};

}  // namespace partita
