// Steps through the text of a layout file and keeps the line number for messages.
#pragma once

#include <filesystem>
#include <string_view>

#include "partitions/layout.hpp"

namespace partita {

// A file's text without its byte-order mark. Throws InputError if it is unreadable or too large.
std::string read_text(const std::filesystem::path& file, std::uintmax_t most_megabytes);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

// Text from a file, made short and printable for a message.
std::string excerpt(std::string_view text);

// Throws InputError, naming `what`, unless the text is a whole number within the bounds.
std::int64_t whole_within(std::string_view text, std::int64_t least, std::int64_t most,
                          std::string_view what, const Origin& origin);

struct ScannedBox {
  Box box;
  int dimensions;
  Origin origin;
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

  // ((lo) (hi) (type)), where the type is optional and must be cell-centred.
  ScannedBox box();

  const Origin& origin() const { return origin_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::pair<Point, int> tuple();
  std::string found();
  void refuse_spreadsheet_error() const;

  std::string_view rest_;
  Origin origin_;
};

}  // namespace partita
