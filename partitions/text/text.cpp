#include "partitions/text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>

#include "partitions/whole_number.hpp"

namespace partita {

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
  text.remove_prefix(std::min(text.find_first_not_of(detail::blanks), text.size()));
  return text.substr(0, text.find_last_not_of(detail::blanks) + 1);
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

std::optional<double> parse_real(std::string_view text) {
  if (starts_with(text, "+")) text.remove_prefix(1);
  const char* const end = text.data() + text.size();
  double value = 0;
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n <= b.size(); ++n) {
      const std::size_t replaced = diagonal + (letter == b[n - 1] ? 0 : 1);
      diagonal = row[n];
      row[n] = std::min({replaced, row[n] + 1, row[n - 1] + 1});
    }
  }
  return row.back();
}

std::string suggestion(const std::string& given, const std::vector<std::string>& names) {
  if (names.empty()) return "there are no options here";
  const std::string start = given.substr(0, 64);
  const auto nearest =
      std::min_element(names.begin(), names.end(), [&](const auto& a, const auto& b) {
        return edit_distance(start, a) < edit_distance(start, b);
      });
  if (edit_distance(start, *nearest) <= std::max<std::size_t>(2, nearest->size() / 3))
    return fmt::format("did you mean '{}'?", *nearest);
  return fmt::format("expected one of: {}", fmt::join(names, ", "));
}

namespace detail {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(starts_with(text, "\r\n") ? 2 : 1);
  return line;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

void refuse_spreadsheet_error(std::string_view text, const Origin& origin) {
  for (const std::string_view error :
       {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#BEZUG!", "#WERT!"})
    if (starts_with(text, error))
      throw InputError(origin, excerpt(error) + " is a spreadsheet's error, not a number");
}

}  // namespace detail
}  // namespace partita
