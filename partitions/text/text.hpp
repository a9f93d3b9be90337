// Small steps that every reader of text shares.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "partitions/input_error.hpp"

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

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Nothing unless all of the text is a finite number.
std::optional<double> parse_real(std::string_view text);

std::size_t edit_distance(const std::string& a, const std::string& b);

// "did you mean 'x'?" if one of `names` is close, and otherwise all of them.
std::string suggestion(const std::string& given, const std::vector<std::string>& names);

namespace detail {

constexpr std::string_view blanks = " \t\r\n\v\f";

// Removes the first line and its ending, of any kind, from `text`.
std::string_view take_line(std::string_view& text);

// The runs of characters between any of `separators`.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators = blanks);

// Throws InputError if the text starts with #REF! or the like, which would pass for a comment.
void refuse_spreadsheet_error(std::string_view text, const Origin& origin);

}  // namespace detail
}  // namespace partita
