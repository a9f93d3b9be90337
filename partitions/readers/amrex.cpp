// The files of boxes that AMReX and BoxLib read and write.
#include <fmt/format.h>

#include "partitions/readers/amrex_boxes.hpp"
#include "partitions/readers/formats.hpp"

namespace partita {

using detail::AmrexBoxes;

LayoutFile read_box_array(Scanner& scanner) {
  AmrexBoxes reader("an AMReX BoxArray");
  reader.box_array(scanner, 0);
  return reader.finish(scanner);
}

LayoutFile read_domain_and_list(Scanner& scanner) {
  AmrexBoxes reader("an AMReX domain and list of boxes");
  reader.domain_and_list(scanner, 0);
  return reader.finish(scanner);
}

LayoutFile read_multilevel_grids(Scanner& scanner) {
  AmrexBoxes reader("AMReX multi-level grids");
  const std::int64_t declared = scanner.whole("the number of levels", 1, limits::levels);
  const Origin declaration = scanner.origin();
  int level = 0;
  for (; scanner.peek() == '(' && level < limits::levels; ++level)
    reader.domain_and_list(scanner, level);
  const std::string mismatch = fmt::format("declares {} levels, but holds {}", declared, level);
  if (level < declared && scanner.at_end()) throw InputError(declaration, mismatch);
  if (level > declared) reader.file().warn(declaration, mismatch + "; all were read");
  return reader.finish(scanner);
}

LayoutFile detail::read_regrid_file(Scanner& scanner, const LevelRatios& ratios) {
  const std::int64_t finest = scanner.whole("the finest level", 1, limits::levels - 1);
  if (ratios.list.empty())
    scanner.fail(
        "a fixed-grids file does not hold its refinement ratio; give it as layout.ratio, "
        "for example with --set layout.ratio=2");
  const auto skip_comment = [&] { scanner.rest_of_line(); };
  skip_comment();

  AmrexBoxes reader("AMReX fixed grids");
  Layout& layout = reader.file().layout;
  for (int level = 1; level <= finest; ++level) {
    AmrexBoxes::counted(scanner, skip_comment, [&] {
      const ScannedBox coarse = reader.box(scanner);
      const Point ratio = ratios.at(level, coarse.dimensions);
      if (!can_refine(coarse.box, ratio))
        scanner.fail("refined, this box has an index beyond the limit of 2^56");
      layout.add(refined(coarse.box, ratio), level, coarse.origin);
      skip_comment();
    });
    AmrexBoxes::require_no_more_boxes(scanner);
  }
  for (int level = 1; level <= finest; ++level)
    layout.level(level).source = scanner.origin().source;
  return reader.finish(scanner);
}

}  // namespace partita
