// Any bytes, as a case, must be read or get an InputError. Text after a form feed is a --set.
#include <sstream>

#include "miniapp/input/case.hpp"
#include "miniapp/measure/memory.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace partita;
  const std::string text(data, size);
  if (text.find_first_of("/\\") != std::string::npos) return 0;  // it could name any file
  const std::size_t end = text.find('\f');
  const Names overrides = end == std::string::npos ? Names{} : Names{text.substr(end + 1)};
  try {
    const Case the_case = resolve_case(parse_yaml(text.substr(0, end), "case"), "nowhere/case",
                                       overrides, built_in_catalogue());
    for (const WorkloadChoice& workload : the_case.workloads) memory_needed(the_case, workload);
    std::ostringstream written;
    write_yaml(written, the_case.resolved);
  } catch (const InputError&) {
  }
  return 0;
}
