// Runs Partita as a user would, in this process.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "miniapp/input/catalogue.hpp"

namespace partita::test {

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path(const std::string& name) const { return path_ / name; }
  std::string write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

struct Exit {
  int status;
  std::string out;
  std::string errors;
  std::string json;  // empty if none was written
};

// Adds --json, and to `run` --full.
Exit partita(Names arguments, const Catalogue& catalogue = built_in_catalogue());
Exit run_yaml(const std::string& yaml, const Catalogue& catalogue = built_in_catalogue());

// Case text for the shortest run that still checks every result.
extern const std::string briefly;

// Case text that lists every strategy, with each of its options.
extern const std::string every_variant;

// The answers of a run's results, by id. Fails the test unless all are verified.
std::map<std::string, double> answers_of(const Exit& exit);

// Every result whose id starts with `prefix` has this answer, and there is at least one.
void expect_answer(const Exit& exit, const std::string& prefix, double expected);

// `layout:` with these boxes.
std::string yaml_of(const Layout& layout);

// A file among the layouts from real codes, or nothing if they are absent.
std::optional<std::string> real_layout(const std::string& name);

// Kokkos 3.7 cannot split its threads.
int most_host_instances();

// Builds each of a case's strategies under each policy for `program`, and calls visit(name, run),
// where run(steps) runs that many steps and waits for them. A program whose kernel works on boxes
// calls its first phase "boxes".
using RunSteps = std::function<void(int)>;
void for_each_strategy(const std::string& yaml, const Layout& layout, const Program& program,
                       const std::function<void(const std::string&, const RunSteps&)>& visit);

}  // namespace partita::test
