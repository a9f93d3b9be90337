// A table as people and programs save it: finds its header, and puts each cell under its heading.
#pragma once

#include "partitions/text/rows.hpp"

namespace partita::detail {

// In lower case, with letters and digits only: "Lo X" and lo_x are both lox.
std::string plain_heading(std::string_view heading);

class TextTable {
 public:
  struct Kind {
    std::size_t least_numbers;                     // in a row of data
    bool (*is_known)(std::string_view heading);    // a column that the reader uses
    bool (*is_header)(const TextCells& headings);  // enough to read a row by
  };

  TextTable(std::string_view text, const Origin& start, const Kind& kind);

  const TextCells& headings() const { return headings_; }  // empty if there is no header
  const Origin& header_origin() const { return header_origin_; }
  const std::vector<TextRow>& titles() const { return titles_; }  // all above a headerless table
  std::size_t width() const { return width_; }                    // 0 if there are no rows
  std::size_t first_row_width() const { return first_row_width_; }
  char separator() const { return rows_.separator(); }

  // A row with width() cells, or a comment as it stands. Throws InputError if a row does not fit.
  std::optional<TextRow> next();

 private:
  TextCells headings_in(const TextRow& row, const Kind& kind) const;
  void measure_header(const Kind& kind);
  void fit_header_to(const TextRow& first, const TextRow& header);
  void realign_tabs(TextCells& cells) const;

  RowReader rows_;
  TextCells headings_;
  Origin header_origin_;
  std::vector<TextRow> titles_;
  std::size_t width_ = 0;
  std::size_t first_row_width_ = 0;
  std::size_t named_width_ = 0;  // without the empty cells that end the header
  std::size_t least_cells_ = 0;  // in a row, for its cells' places to be certain
};

}  // namespace partita::detail
