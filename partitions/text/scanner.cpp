#include "partitions/text/scanner.hpp"

#include <fmt/format.h>

namespace partita {

char Scanner::peek() {
  while (!rest_.empty()) {
    const char next = rest_.front();
    if (next == '#') detail::refuse_spreadsheet_error(rest_, origin_);
    if (next == '#' || next == '\n' || next == '\r')
      rest_of_line();
    else if (detail::blanks.find(next) != std::string_view::npos)
      rest_.remove_prefix(1);
    else
      return next;
  }
  return 0;
}

bool Scanner::at_end() {
  peek();
  return rest_.empty();
}

bool Scanner::take(char expected) {
  if (peek() != expected) return false;
  rest_.remove_prefix(1);
  return true;
}

void Scanner::expect(char expected, std::string_view where) {
  if (!take(expected)) fail(fmt::format("expected '{}' {}, but {}", expected, where, found()));
}

std::string_view Scanner::word() {
  peek();
  const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n\v\f(),#"));
  rest_.remove_prefix(word.size());
  return word;
}

std::int64_t Scanner::whole(std::string_view what, std::int64_t least, std::int64_t most) {
  const std::string_view text = word();
  if (text.empty()) fail(fmt::format("expected {}, but {}", what, found()));
  return whole_within(text, least, most, what, origin_);
}

std::string_view Scanner::rest_of_line() {
  const std::string_view line = detail::take_line(rest_);
  if (!rest_.empty()) origin_.line += 1;
  return line;
}

bool Scanner::skip_past(std::string_view mark) {
  while (!rest_.empty()) {
    std::string_view ahead = rest_;
    const std::size_t at = detail::take_line(ahead).find(mark);
    if (at != std::string_view::npos) {
      rest_.remove_prefix(at + mark.size());
      return true;
    }
    rest_of_line();
  }
  return false;
}

ScannedBox Scanner::box() {
  expect('(', "to open a box");
  const Origin start = origin_;
  const auto [lo, dimensions] = tuple();
  auto [hi, hi_dimensions] = tuple();
  const auto [type, type_dimensions] = peek() == '(' ? tuple() : std::pair(Point{}, dimensions);
  expect(')', "to close the box");
  if (hi_dimensions != dimensions || type_dimensions != dimensions)
    fail("the parts of this box differ in their number of dimensions");
  for (int axis = 0; axis < dimensions; ++axis) {
    if (type[axis] != 0 && type[axis] != 1) fail("a box's type must be 0 or 1 along each axis");
    if (type[axis] == 1 && hi[axis] == lo[axis]) fail("this nodal box encloses no cells");
    hi[axis] -= type[axis];
  }
  require_valid({lo, hi}, dimensions, start);
  return {{lo, hi}, dimensions, start, type != Point{}};
}

void Scanner::fail(const std::string& cause) const { throw InputError(origin_, cause); }

std::pair<Point, int> Scanner::tuple() {
  expect('(', "before a box's indices");
  Point point{};
  int count = 0;
  do {
    if (count == 3)
      fail(at_end() ? "the file ends inside a box"
                    : "a box has more than 3 dimensions, or lacks a ')'");
    point[count++] = whole("an index", -limits::index, limits::index);
    take(',');
  } while (!take(')'));
  return {point, count};
}

std::string Scanner::found() {
  return at_end() ? "the file ends"
                  : "found " + excerpt(rest_.substr(0, rest_.find_first_of("\r\n")));
}

}  // namespace partita
