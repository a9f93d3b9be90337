#include "partitions/readers/amrex_boxes.hpp"

#include <fmt/format.h>

#include <utility>

namespace partita::detail {

ScannedBox AmrexBoxes::box(Scanner& scanner) {
  ScannedBox scanned = scanner.box();
  if (!std::exchange(started_, true)) file_.layout = Layout(scanned.dimensions);
  if (scanned.dimensions != file_.layout.dimensions())
    throw InputError(scanned.origin, fmt::format("a {}-D box among {}-D ones", scanned.dimensions,
                                                 file_.layout.dimensions()));
  if (scanned.was_nodal && !std::exchange(met_nodal_, true))
    file_.warn(scanned.origin,
               "nodal and face-centred boxes are converted to the cells that they enclose");
  return scanned;
}

void AmrexBoxes::counted(Scanner& scanner, const std::function<void()>& after_count,
                         const std::function<void()>& read_box) {
  const std::int64_t count = scanner.whole("the number of boxes", 0, limits::partitions);
  const int count_line = scanner.origin().line;
  after_count();
  for (std::int64_t read = 0; read < count; ++read) {
    if (scanner.peek() != '(')
      scanner.fail(fmt::format("line {} announces {} boxes, but {} after {}", count_line, count,
                               scanner.at_end() ? "the file ends" : "the list stops", read));
    read_box();
  }
}

void AmrexBoxes::add_box(Scanner& scanner, int level) {
  const ScannedBox scanned = box(scanner);
  file_.layout.add(scanned.box, level, scanned.origin);
}

void AmrexBoxes::box_array(Scanner& scanner, int level) {
  scanner.expect('(', "to open the BoxArray");
  // (BoxArray maxbox(N) m_ref->m_hash_sig(0) ...), or else (N hash ...).
  const bool printed = Scanner(scanner).word() == "BoxArray";
  if (printed && !scanner.skip_past("maxbox(")) scanner.fail("this BoxArray lacks its 'maxbox('");
  const auto skip_hash = [&] {
    if (printed) scanner.expect(')', "after the number of boxes");
    scanner.word();
    if (!printed) return;
    scanner.expect('(', "before the hash");
    scanner.word();
    scanner.expect(')', "after the hash");
  };
  counted(scanner, skip_hash, [&] { add_box(scanner, level); });
  require_no_more_boxes(scanner);
  scanner.take(')');  // real files often lack it
}

void AmrexBoxes::domain(Scanner& scanner, int level) {
  const ScannedBox domain = box(scanner);
  Layout& layout = file_.layout;
  layout.level(level).domain = domain.box;
  layout.level(level).source = domain.origin.source;
  if (level == 0) return;
  const Box coarse = layout.level(level - 1).domain.value_or(domain.box);
  Point ratios{};
  for (int axis = 0; axis < 3; ++axis) {
    ratios[axis] = domain.box.extent(axis) / coarse.extent(axis);
    if (ratios[axis] < 1 || ratios[axis] > limits::ratio)
      throw InputError(domain.origin,
                       fmt::format("this domain is not 1 to {} times the last level's; "
                                   "is the number of boxes above right?",
                                   limits::ratio));
  }
  layout.set_ratios(level, ratios);
}

void AmrexBoxes::domain_and_list(Scanner& scanner, int level) {
  domain(scanner, level);
  counted(
      scanner, [] {}, [&] { add_box(scanner, level); });
}

void AmrexBoxes::require_no_more_boxes(Scanner& scanner) {
  if (scanner.peek() == '(') scanner.fail("there are more boxes than their count announces");
}

LayoutFile AmrexBoxes::finish(Scanner& scanner) {
  require_no_more_boxes(scanner);
  if (!scanner.at_end())
    scanner.fail("unexpected " + excerpt(Scanner(scanner).rest_of_line()) + " after the last box");
  return std::move(file_);
}

}  // namespace partita::detail
