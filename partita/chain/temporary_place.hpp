// Where a temporary's values lie during one launch. A launch copies its kernels, and each temporary
// in them learns its place as it is copied. So a kernel finds it among the launch's constants.
#pragma once

#include "partita/launch/loop_order.hpp"
#include "partita/pack/box_view.hpp"
#include "partita/pack/captures.hpp"
#include "partita/tile.hpp"

namespace partita::detail {

// In a host's ring, the distance in values from one component of a row to the next. A constant
// costs a loop no register. 72 doubles are an odd number of cache lines, which avoids conflicts.
constexpr int host_ring_pitch = 72;

// A tile marches along j or k, and keeps only the last few planes across that axis.
struct PlaneRing {
  static constexpr int most_planes = 1 << 12;  // of a march, with those beyond the tile

  int start;  // these four are in bytes; this one is that of the tile's first column
  int cell;
  int row;
  int plane;
  std::uint32_t planes;
  std::uint32_t per_plane;  // 2^32 / planes, rounded up

  KOKKOS_FORCEINLINE_FUNCTION std::byte* at(const Tile& tile, int i, int j, int k) const {
    const bool is_flat = tile.march_axis_ == 1;
    const int along = is_flat ? j - tile.origin_[1] : k - tile.origin_[2];
    const int across = is_flat ? 0 : j - tile.origin_[1];
    // The remainder by `planes`, in two products (Lemire, Kaser and Kurz, 2019).
    const auto slot = static_cast<int>(high_product((along + most_planes) * per_plane, planes));
    std::byte* const column = tile.rings_ + (start + (i - tile.origin_[0]) * cell + across * row);
    return column + slot * plane;
  }
};

// One box of a temporary that is stored in main memory.
struct alignas(16) StoredBox {
  enum class Long : std::int64_t {};

  Long first;
  Stride lo[3];
  Stride row;
  Stride plane;
  Stride component;

  KOKKOS_FORCEINLINE_FUNCTION auto offset(int i, int j, int k, int c) const {
    const auto from_lo = [&](int axis, int index) {
      return static_cast<ViewOffset>(index) - static_cast<int>(lo[axis]);
    };
    return from_lo(0, i) + from_lo(1, j) * static_cast<int>(row) +
           from_lo(2, k) * static_cast<int>(plane) + ViewOffset{c} * static_cast<int>(component);
  }
};

struct TemporaryPlace {
  PlaneRing ring;
  std::byte* values;
  const StoredBox* boxes;
  Reach reach;  // for bounds checks
};

// A temporary without its type.
class AnyTemporary {
 public:
  AnyTemporary(const std::string& label, int value_bytes, int components, const Over& over);

  KOKKOS_FORCEINLINE_FUNCTION AnyTemporary(const AnyTemporary& other)
      : facts(other.facts), place(other.place) {
#ifndef PARTITA_DEVICE_PASS
    announce();
#endif
  }
  AnyTemporary& operator=(const AnyTemporary&) = default;

  using Facts = TemporaryFacts;

  Facts facts;
  TemporaryPlace place{};

 private:
  void announce();
};

}  // namespace partita::detail
