// Any bytes, as a layout file, a deck, a mapping, a plotfile or a checkpoint, must be read or get
// an InputError.
#include <unistd.h>

#include <fstream>

#include "partitions/generators.hpp"
#include "partitions/layout_summary.hpp"
#include "partitions/readers/layout_file.hpp"
#include "partitions/readers/mapping.hpp"

namespace {

using namespace partita;
namespace fs = std::filesystem;

// The Header, and then each level's Cell_H, with form feeds between them.
LayoutFile read_as_plotfile(std::string_view text) {
  const fs::path folder = fs::temp_directory_path() / ("partita-fuzz-" + std::to_string(getpid()));
  const std::shared_ptr<void> cleaner(nullptr, [&](void* /*none*/) { fs::remove_all(folder); });
  for (const char* name : {"Header", "Level_0/Cell_H", "Level_1/Cell_H", "Level_2/Cell_H"}) {
    const std::string_view part = text.substr(0, text.find('\f'));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << part;
  }
  return read_layout(folder);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view text(data, size);
  try {
    parse_mapping(consecutive_parts(Sizes(8, 2), {}), text, "mapping", 4);
  } catch (const InputError&) {
  }
  try {
    const bool plotfile = text.find('\f') != std::string_view::npos;
    const Layout layout =
        (plotfile ? read_as_plotfile(text) : parse_layout(text, "layout", {{{{2, 2, 2}}}})).layout;
    summarise(layout);
    layout.domains();
  } catch (const InputError&) {
  }
  return 0;
}
