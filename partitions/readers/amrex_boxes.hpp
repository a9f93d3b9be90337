// Gathers a layout from the lists of boxes that AMReX and BoxLib write, each ((lo) (hi) (type)).
#pragma once

#include <functional>

#include "partitions/readers/layout_file.hpp"
#include "partitions/text/scanner.hpp"

namespace partita::detail {

class AmrexBoxes {
 public:
  explicit AmrexBoxes(std::string format) { file_.format = std::move(format); }

  // The first box, which may be a domain, settles the number of dimensions.
  ScannedBox box(Scanner& scanner);

  // Reads a count, then what `after_count` reads, then that many boxes by `read_box`.
  static void counted(Scanner& scanner, const std::function<void()>& after_count,
                      const std::function<void()>& read_box);

  // As writeOn or operator<< gives it.
  void box_array(Scanner& scanner, int level);

  // Also sets the level's ratios, from the domain before it.
  void domain(Scanner& scanner, int level);
  void domain_and_list(Scanner& scanner, int level);

  static void require_no_more_boxes(Scanner& scanner);
  LayoutFile finish(Scanner& scanner);  // at the end of the text
  LayoutFile& file() { return file_; }

 private:
  void add_box(Scanner& scanner, int level);

  LayoutFile file_;
  bool started_ = false;
  bool met_nodal_ = false;
};

}  // namespace partita::detail
