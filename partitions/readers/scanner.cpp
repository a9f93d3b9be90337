#include "partitions/readers/scanner.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "partitions/whole_number.hpp"

namespace partita {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

}  // namespace

std::string read_text(const std::filesystem::path& file, std::uintmax_t most_megabytes) {
  const Origin origin{file.string()};
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw InputError(origin, "cannot be read: " + error.message());
  if (size > most_megabytes << 20)
    throw InputError(origin, fmt::format("is larger than the limit of {} MB", most_megabytes));

  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size)))
    throw InputError(origin, std::string("cannot be read: ") + std::strerror(errno));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.rfind(byte_order_mark, 0) == 0) text.erase(0, byte_order_mark.size());
  return text;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::int64_t whole_within(std::string_view text, std::int64_t least, std::int64_t most,
                          std::string_view what, const Origin& origin) {
  const std::optional<Wide> value = parse_whole(text);
  if (!value)
    throw InputError(origin, fmt::format("{} must be a whole number, not {}", what, excerpt(text)));
  if (*value < least || *value > most)
    throw InputError(
        origin, fmt::format("{} must be from {} to {}, not {}", what, least, most, excerpt(text)));
  return static_cast<std::int64_t>(*value);
}

// A spreadsheet's failed formula is no comment: its row would be lost in silence.
void Scanner::refuse_spreadsheet_error() const {
  for (const std::string_view error :
       {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})
    if (rest_.substr(0, error.size()) == error)
      fail(excerpt(error) + " is a spreadsheet's error, not a number");
}

char Scanner::peek() {
  while (!rest_.empty()) {
    const char next = rest_.front();
    if (next == '#') refuse_spreadsheet_error();
    if (next == '#' || next == '\n' || next == '\r')
      rest_of_line();
    else if (blanks.find(next) != std::string_view::npos)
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
  const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
  rest_.remove_prefix(line.size());
  if (!rest_.empty()) rest_.remove_prefix(rest_.substr(0, 2) == "\r\n" ? 2 : 1);
  if (!rest_.empty()) origin_.line += 1;
  return line;
}

ScannedBox Scanner::box() {
  expect('(', "to open a box");
  const Origin start = origin_;
  const auto [lo, dimensions] = tuple();
  const auto [hi, hi_dimensions] = tuple();
  const auto [type, type_dimensions] = peek() == '(' ? tuple() : std::pair(Point{}, dimensions);
  expect(')', "to close the box");
  if (hi_dimensions != dimensions || type_dimensions != dimensions)
    fail("the parts of this box differ in their number of dimensions");
  if (type != Point{}) fail("this box is nodal; only cell-centred boxes, of type 0, can be used");
  require_valid({lo, hi}, dimensions, start);
  return {{lo, hi}, dimensions, start};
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
