// The exchange that halo.cpp and amrex_halo.cpp both time: periodic over the boxes' bounding box,
// with edges and corners.
#pragma once

#include <cstdint>
#include <cstring>

namespace halo_problem {

constexpr int ghosts = 2;
constexpr int components = 5;

// Ghost cells start at 0.
inline double start_value(std::int64_t i, std::int64_t j, std::int64_t k, int component) {
  return static_cast<double>(1 + component + 8 * (i + 4096 * (j + 4096 * k)));
}

// Of every cell in turn, ghost cells included. Any one cell that differs changes it.
class Digest {
 public:
  void add(double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    state_ = (state_ ^ bits) * 0x9e3779b97f4a7c15;
    state_ ^= state_ >> 32;
  }
  std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace halo_problem
