// The formats of AMReX and BoxLib, which all list boxes as ((lo) (hi) (type)).
#include <fmt/format.h>

#include "partitions/readers/formats.hpp"

namespace partita {
namespace {

class AmrexReader {
 public:
  // The first box, which may be a domain, settles the number of dimensions.
  ScannedBox box(Scanner& scanner) {
    ScannedBox scanned = scanner.box();
    if (!started_) file_.layout = Layout(scanned.dimensions);
    started_ = true;
    if (scanned.dimensions != file_.layout.dimensions())
      throw InputError(scanned.origin, fmt::format("a {}-D box among {}-D ones", scanned.dimensions,
                                                   file_.layout.dimensions()));
    return scanned;
  }

  // Reads a count, then what `after_count` reads, then that many boxes by `read_box`.
  template <class AfterCount, class ReadBox>
  static void counted(Scanner& scanner, const AfterCount& after_count, const ReadBox& read_box) {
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

  void add_box(Scanner& scanner, int level) {
    const ScannedBox scanned = box(scanner);
    file_.layout.add(scanned.box, level, scanned.origin);
  }

  void box_array(Scanner& scanner, int level) {
    scanner.expect('(', "to open the BoxArray");
    counted(
        scanner,
        [&] {
          scanner.word(); /* the hash */
        },
        [&] { add_box(scanner, level); });
    require_no_more_boxes(scanner);
    scanner.take(')');  // real files often lack it
  }

  void domain(Scanner& scanner, int level) {
    const ScannedBox domain = box(scanner);
    Layout& layout = file_.layout;
    layout.level(level).domain = domain.box;
    layout.level(level).source = domain.origin.source;
    if (level == 0) return;
    const std::int64_t ratio = domain.box.extent(0) / layout.level(level - 1).domain->extent(0);
    if (ratio < 1 || ratio > limits::ratio)
      throw InputError(domain.origin,
                       fmt::format("this domain is not 1 to {} times the last level's; "
                                   "is the number of boxes above right?",
                                   limits::ratio));
    layout.level(level).ratio = static_cast<int>(ratio);
  }

  void domain_and_list(Scanner& scanner, int level) {
    domain(scanner, level);
    counted(
        scanner, [] {}, [&] { add_box(scanner, level); });
  }

  static void require_no_more_boxes(Scanner& scanner) {
    if (scanner.peek() == '(') scanner.fail("there are more boxes than their count announces");
  }

  LayoutFile finish(Scanner& scanner) {
    require_no_more_boxes(scanner);
    if (!scanner.at_end())
      scanner.fail("unexpected " + excerpt(Scanner(scanner).rest_of_line()) +
                   " after the last box");
    return std::move(file_);
  }

  LayoutFile& file() { return file_; }

 private:
  LayoutFile file_;
  bool started_ = false;
};

void skip_lines(Scanner& scanner, std::int64_t count) {
  for (; count > 0 && !scanner.at_end(); --count) scanner.rest_of_line();
}

}  // namespace

LayoutFile read_box_array(Scanner& scanner) {
  AmrexReader reader;
  reader.box_array(scanner, 0);
  return reader.finish(scanner);
}

LayoutFile read_domain_and_list(Scanner& scanner) {
  AmrexReader reader;
  reader.domain_and_list(scanner, 0);
  return reader.finish(scanner);
}

LayoutFile read_multilevel_grids(Scanner& scanner) {
  AmrexReader reader;
  const std::int64_t declared = scanner.whole("the number of levels", 1, limits::levels);
  const Origin declaration = scanner.origin();
  int level = 0;
  for (; scanner.peek() == '(' && level < limits::levels; ++level)
    reader.domain_and_list(scanner, level);
  const std::string mismatch = fmt::format("declares {} levels, but holds {}", declared, level);
  if (level < declared && scanner.at_end()) throw InputError(declaration, mismatch);
  if (level > declared)
    reader.file().warnings.push_back(declaration.text() + ": " + mismatch + "; all were read");
  return reader.finish(scanner);
}

LayoutFile read_fixed_grids(Scanner& scanner, const std::vector<int>& ratios) {
  const std::int64_t finest = scanner.whole("the finest level", 1, limits::levels - 1);
  if (ratios.empty())
    scanner.fail(
        "a fixed-grids file does not hold its refinement ratio; give it as layout.ratio, "
        "for example with --set layout.ratio=2");
  const auto skip_comment = [&] { scanner.rest_of_line(); };
  skip_comment();

  AmrexReader reader;
  Layout& layout = reader.file().layout;
  for (int level = 1; level <= finest; ++level) {
    const int ratio = ratio_at(ratios, level);
    AmrexReader::counted(scanner, skip_comment, [&] {
      const ScannedBox coarse = reader.box(scanner);
      if (!can_refine(coarse.box, ratio))
        scanner.fail("refined, this box has an index beyond the limit of 2^56");
      layout.add(refined(coarse.box, ratio, coarse.dimensions), level, coarse.origin);
      skip_comment();
    });
    AmrexReader::require_no_more_boxes(scanner);
  }
  for (int level = 1; level <= finest; ++level)
    layout.level(level).source = scanner.origin().source;
  return reader.finish(scanner);
}

LayoutFile read_plotfile(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / "Header", ignored))
    throw InputError({folder.string()}, "is a folder, but not a plotfile: it has no Header");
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

  AmrexReader reader;
  for (int level = 0; level <= finest; ++level) {
    reader.domain(header, level);
    const std::filesystem::path file = folder / fmt::format("Level_{}", level) / "Cell_H";
    const std::string text = read_text(file, limits::layout_megabytes);
    Scanner scanner(text, file.string());
    skip_lines(scanner, 4);  // version, how, components, ghost width
    reader.box_array(scanner, level);
  }
  return std::move(reader.file());
}

}  // namespace partita
