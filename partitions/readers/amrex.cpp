// The files of boxes that AMReX and BoxLib read and write. Of plotfiles and checkpoints, only the
// headers are read.
#include <fmt/format.h>

#include <functional>
#include <utility>

#include "partitions/readers/formats.hpp"

namespace partita {
namespace {

// Reads a count, then what `after_count` reads, then that many boxes by `read_box`.
void read_counted(Scanner& scanner, const std::function<void()>& after_count,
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

void require_no_more_boxes(Scanner& scanner) {
  if (scanner.peek() == '(') scanner.fail("there are more boxes than their count announces");
}

// Gathers a layout from lists of boxes, each ((lo) (hi) (type)).
class AmrexBoxes {
 public:
  explicit AmrexBoxes(std::string format) { file_.format = std::move(format); }

  // The first box, which may be a domain, settles the number of dimensions.
  ScannedBox box(Scanner& scanner) {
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

  // As writeOn or operator<< gives it.
  void box_array(Scanner& scanner, int level) {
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
    read_counted(scanner, skip_hash, [&] { add_box(scanner, level); });
    require_no_more_boxes(scanner);
    scanner.take(')');  // real files often lack it
  }

  // Also sets the level's ratios, from the domain before it.
  void domain(Scanner& scanner, int level) {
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

  void domain_and_list(Scanner& scanner, int level) {
    domain(scanner, level);
    read_counted(
        scanner, [] {}, [&] { add_box(scanner, level); });
  }

  // At the end of the text.
  LayoutFile finish(Scanner& scanner) {
    require_no_more_boxes(scanner);
    if (!scanner.at_end())
      scanner.fail("unexpected " + excerpt(Scanner(scanner).rest_of_line()) +
                   " after the last box");
    return std::move(file_);
  }

  LayoutFile& file() { return file_; }

 private:
  void add_box(Scanner& scanner, int level) {
    const ScannedBox scanned = box(scanner);
    file_.layout.add(scanned.box, level, scanned.origin);
  }

  LayoutFile file_;
  bool started_ = false;
  bool met_nodal_ = false;
};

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
    read_counted(scanner, skip_comment, [&] {
      const ScannedBox coarse = reader.box(scanner);
      const Point ratio = ratios.at(level, coarse.dimensions);
      if (!can_refine(coarse.box, ratio))
        scanner.fail("refined, this box has an index beyond the limit of 2^56");
      layout.add(refined(coarse.box, ratio), level, coarse.origin);
      skip_comment();
    });
    require_no_more_boxes(scanner);
  }
  for (int level = 1; level <= finest; ++level)
    layout.level(level).source = scanner.origin().source;
  return reader.finish(scanner);
}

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
