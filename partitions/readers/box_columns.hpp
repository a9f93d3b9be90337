// Which column of a box table holds what.
#pragma once

#include <array>

#include "partitions/text/table.hpp"

namespace partita::detail {

struct BoxColumns {
  static constexpr int absent = -1;

  std::array<int, 3> lo{absent, absent, absent};
  std::array<int, 3> hi{absent, absent, absent};
  std::array<int, 3> ratio{absent, absent, absent};  // the first alone serves every axis
  int level = absent;
  int cost = absent;
  int dimensions = 0;

  bool uses(int column) const;
  std::vector<int> bounds() const;
};

extern const TextTable::Kind box_table_kind;

// From the headings, or with none, lo and then hi. Throws InputError where that would be a guess.
BoxColumns columns_of(const TextTable& table);

// For the report: "from the columns 'a', 'b', without 'c'", or "with no header".
std::string describe_columns(const TextTable& table, const BoxColumns& columns);

// For each column that is left out, and yet may hold a level, an axis or a cost.
std::vector<std::string> warnings_on_columns(const TextTable& table, const BoxColumns& columns);

}  // namespace partita::detail
