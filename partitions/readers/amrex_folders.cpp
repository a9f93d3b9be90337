// AMReX's plotfiles and checkpoints, of which only the headers are read.
#include <fmt/format.h>

#include "partitions/readers/amrex_boxes.hpp"
#include "partitions/readers/formats.hpp"

namespace partita {
namespace {

using detail::AmrexBoxes;

void skip_lines(Scanner& scanner, std::int64_t count) {
  for (; count > 0 && !scanner.at_end(); --count) scanner.rest_of_line();
}

// "(N 0" on a line of its own.
bool opens_box_array(std::string_view text) {
  const auto words = detail::words_of(detail::take_line(text));
  return words.size() == 2 && words[1] == "0" && words[0].size() > 1 && words[0][0] == '(' &&
         words[0].find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool skip_to_box_array(Scanner& scanner) {
  while (!scanner.at_end() && !opens_box_array(scanner.rest())) scanner.rest_of_line();
  return !scanner.at_end();
}

// Amr::checkPoint writes a Geometry for each possible level, and then each real level with its own.
LayoutFile read_amr_checkpoint(Scanner& header) {
  skip_lines(header, 1);  // the version
  header.whole("the dimension", 1, 3);
  header.word();  // the time
  const std::int64_t possible = header.whole("the largest level", 0, limits::levels - 1) + 1;
  const std::int64_t finest = header.whole("the finest level", 0, possible - 1);
  const auto skip_to_domain = [&] {
    if (!header.skip_past("(RealBox") || !header.skip_past(")"))
      header.fail("the Header ends before its last level; is it cut short?");
  };
  for (int level = 0; level < possible; ++level) skip_to_domain();

  AmrexBoxes reader("an AMReX checkpoint");
  for (int level = 0; level <= finest; ++level) {
    skip_to_domain();
    reader.domain(header, level);
    if (header.take('P')) {
      auto& periodic = reader.file().layout.mesh().periodic.emplace();
      header.expect('(', "before the periodic axes");
      for (int axis = 0; axis < reader.file().layout.dimensions(); ++axis) {
        periodic[axis] = header.whole("whether an axis is periodic", 0, 1) == 1;
        header.take(',');
      }
      header.expect(')', "after the periodic axes");
    }
    reader.box_array(header, level);
  }
  return std::move(reader.file());
}

}  // namespace

bool detail::holds_box_arrays(std::string_view header) {
  while (!header.empty())
    if (opens_box_array(take_line(header))) return true;
  return false;
}

// A code on AmrCore writes a Header of its own design, with a BoxArray for each level.
LayoutFile detail::read_checkpoint(Scanner& header, int level_folders, const LevelRatios& ratios) {
  if (starts_with(Scanner(header).word(), "CheckPointVersion")) return read_amr_checkpoint(header);
  AmrexBoxes reader("an AMReX checkpoint");
  const int most = level_folders > 0 ? level_folders : limits::levels;
  int level = 0;
  for (; level < most && skip_to_box_array(header); ++level) reader.box_array(header, level);
  if (level < level_folders)
    header.fail(fmt::format("lists boxes for {} of the folder's {} levels; is it cut short?", level,
                            level_folders));
  if (level > 1 && ratios.list.empty())
    reader.file().warn(
        {header.origin().source},
        "holds no refinement ratio, so 2 is ASSUMED; give another with --set layout.ratio=4");
  return std::move(reader.file());
}

LayoutFile read_plotfile(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / "Header", ignored))
    throw InputError({folder.string()},
                     "is a folder, but not a plotfile or a checkpoint: it has no Header");
  const std::string header_text = read_text(folder / "Header", limits::layout_megabytes);
  Scanner header(header_text, (folder / "Header").string());
  skip_lines(header, 1);  // the version
  const std::int64_t variables = header.whole("the number of variables", 0, 1 << 20);
  skip_lines(header, variables);
  header.whole("the dimension", 1, 3);
  header.word();  // the time
  const std::int64_t finest = header.whole("the finest level", 0, limits::levels - 1);
  skip_lines(header, 2);                            // the physical bounds
  if (header.peek() != '(') skip_lines(header, 1);  // the ratios, which the domains imply

  AmrexBoxes reader("an AMReX plotfile");
  reader.file().files.push_back(folder / "Header");
  for (int level = 0; level <= finest; ++level) {
    reader.domain(header, level);
    const std::filesystem::path file = folder / fmt::format("Level_{}", level) / "Cell_H";
    const std::string text = read_text(file, limits::layout_megabytes);
    reader.file().files.push_back(file);
    Scanner scanner(text, file.string());
    skip_lines(scanner, 4);  // version, how, components, ghost width
    reader.box_array(scanner, level);
  }
  return std::move(reader.file());
}

}  // namespace partita
