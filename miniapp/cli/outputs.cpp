#include "miniapp/cli/outputs.hpp"

#include "miniapp/backend/ranks.hpp"

namespace partita {

void Outputs::add(const std::string& name, Writer write) {
  if (name.empty() || ranks::self() != 0) return;
  OutputFile file(name);
  for (const std::filesystem::path& input : inputs_)
    if (file.is_same_as(input))
      throw InputError({name}, "is an input, " + input.string() + ", and would be overwritten");
  for (const auto& other : files_)
    if (file.is_same_as(other.first.name()) || other.first.is_same_as(name))
      throw InputError({name}, "is also another output, and would be overwritten");
  files_.emplace_back(std::move(file), std::move(write));
}

void Outputs::add_those_of_workloads(const Case& the_case) {
  for (const WorkloadChoice& workload : the_case.workloads)
    for (const std::string& name : workload.recipe.outputs) add(name, nullptr);
}

void Outputs::cancel(const std::string& name) {
  for (auto& [file, writer] : files_)
    if (file.name() == name) writer = nullptr;
}

// Standard output comes last, since a closed pipe ends the program.
bool Outputs::write(const Writer& write_text) const {
  bool all_written = true;
  const auto attempt = [&](const std::pair<OutputFile, Writer>& output) {
    try {
      if (output.second) output.first.write(output.second);
    } catch (const InputError& error) {
      console_.errors << "partita: " << error.what() << std::endl;
      all_written = false;
    }
  };
  const auto on_stdout = std::find_if(files_.begin(), files_.end(), [](const auto& output) {
    return output.first.is_standard_output();
  });
  for (const auto& output : files_)
    if (!output.first.is_standard_output()) attempt(output);
  write_text(on_stdout != files_.end() ? console_.errors : console_.out);
  if (on_stdout != files_.end()) attempt(*on_stdout);
  return all_written;
}

}  // namespace partita
