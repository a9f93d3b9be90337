// The file that scripts/benchmark gives these programs: a row "lo_i lo_j lo_k hi_i hi_j hi_k" for
// each box.
#pragma once

#include <fstream>
#include <stdexcept>

#include "partitions/box.hpp"

inline std::vector<partita::Box> read_box_rows(const std::string& path) {
  std::vector<partita::Box> boxes;
  std::ifstream rows(path);
  for (partita::Box box;
       rows >> box.lo[0] >> box.lo[1] >> box.lo[2] >> box.hi[0] >> box.hi[1] >> box.hi[2];)
    boxes.push_back(box);
  if (!rows.eof() || boxes.empty())
    throw std::runtime_error(path + ": expected rows of six whole numbers");
  return boxes;
}
