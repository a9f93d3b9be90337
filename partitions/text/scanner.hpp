// Steps through the text of a layout file and keeps the line number for messages.
#pragma once

#include "partitions/layout.hpp"
#include "partitions/text/text.hpp"

namespace partita {

struct ScannedBox {
  Box box;
  int dimensions;
  Origin origin;
  bool was_nodal = false;  // along any axis
};

// Blank space and comments, from # to the end of the line, may stand between any two items.
class Scanner {
 public:
  Scanner(std::string_view text, std::string source) : rest_(text), origin_{std::move(source), 1} {}

  char peek();  // the next item's first character, or 0 at the end
  bool at_end();
  bool take(char expected);
  void expect(char expected, std::string_view where);
  std::string_view word();
  std::int64_t whole(std::string_view what, std::int64_t least, std::int64_t most);
  std::string_view rest_of_line();
  bool skip_past(std::string_view mark);  // false if the text ends first

  // ((lo) (hi) (type)), where the type is optional. A nodal box gives the cells it encloses.
  ScannedBox box();

  std::string_view rest() const { return rest_; }
  const Origin& origin() const { return origin_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::pair<Point, int> tuple();
  std::string found();

  std::string_view rest_;
  Origin origin_;
};

}  // namespace partita
