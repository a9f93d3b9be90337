// What the host knows of a pack's Views without knowing their type. It is gathered once, so that a
// fill need not look at them.
#pragma once

#include <array>
#include <atomic>
#include <limits>
#include <map>
#include <mutex>
#include <optional>

#include "partita/launch/loop_order.hpp"

namespace partita {

// Whether a box's View is indexed (i, j, k, c) or (c, k, j, i).
enum class IndexOrder { ijk, kji };

namespace detail {

constexpr int most_view_rank = 5;

struct ViewMemory {
  std::byte* data;
  int extents[most_view_rank];  // 1 beyond the rank
  int strides[most_view_rank];  // in values

  KOKKOS_FUNCTION int size() const {
    int size = 1;
    for (const int extent : extents) size *= extent;
    return size;
  }

  std::int64_t span() const;  // in values, with any gaps
};

struct ValueType {
  enum class Kind {
    floats,   // one, or a complex number
    doubles,  // likewise
    exact,    // equal values have equal bytes
    opaque,   // can be copied, but may hold padding or rounded numbers
    owning,   // cannot be copied as bytes
  };

  Kind kind;
  int bytes;
  int word_bytes;  // in which it can be copied, and a number compared

  template <class T>
  static constexpr ValueType of() {
    const auto is_made_of = [](auto real) {
      using Real = decltype(real);
      return std::is_same_v<T, Real> || std::is_same_v<T, Kokkos::complex<Real>>;
    };
    return {is_made_of(0.0F)                              ? Kind::floats
            : is_made_of(0.0)                             ? Kind::doubles
            : std::has_unique_object_representations_v<T> ? Kind::exact
            : std::is_trivially_destructible_v<T>         ? Kind::opaque
                                                          : Kind::owning,
            sizeof(T), is_made_of(0.0F) ? 4 : static_cast<int>(lesser<std::size_t>(alignof(T), 8))};
  }
};

// A pack's Views as cells and components.
struct FieldShape {
  using Cells = std::array<int, 3>;

  std::vector<Cells> cells;  // along i, j and k, of each View
  std::vector<int> components;
  bool has_even_components = true;
  std::size_t longest_stride = 0;  // along i, j or k, in bytes
};

class PackRecord {
 public:
  // If neither the pack nor the program states an order, it follows from the layout, or under
  // LayoutStride from the strides.
  template <class View>
  PackRecord(const std::vector<View>& given, std::optional<IndexOrder> stated)
      : rank(View::rank),
        value(ValueType::of<typename View::non_const_value_type>()),
        is_const(std::is_const_v<typename View::value_type>) {
    using Layout = typename View::array_layout;
    views.reserve(given.size());
    for (const View& view : given) add(view);
    if (!stated && views_are_ijk) stated = IndexOrder::ijk;
    if (!stated && !std::is_same_v<Layout, Kokkos::LayoutStride>)
      stated = std::is_same_v<Layout, Kokkos::LayoutLeft> ? IndexOrder::ijk : IndexOrder::kji;
    settle(stated);
  }

  // On a mesh of so many dimensions. An index beyond those, the last in (i, j, c), is a component.
  const FieldShape& shape(int dimensions) const {
    return rank > dimensions && rank <= 3 ? shape_with_components_ : shape_;
  }

  // Whether the memory that a View of this pack spans meets that of one of the other's.
  bool overlaps(const PackRecord& other) const;

  int rank;
  ValueType value;
  bool is_const;
  std::vector<ViewMemory> views;
  bool owns_memory = true;  // false if a View is unmanaged
  std::string label;        // of the first View, for messages
  IndexOrder order = IndexOrder::ijk;
  std::string mixed_orders;  // which Views have strides that contradict each other, if any do
  std::uint64_t number = next_number();  // later packs have higher ones

  // The number of the last HaloViews that it fitted, as the faces across each axis and as cells.
  // Checking thousands of Views can take longer than filling them.
  mutable std::array<std::atomic<std::uint64_t>, 4> last_fitted{};

  static std::uint64_t next_number();

 private:
  template <class View>
  void add(const View& view) {
    if (view.span() > static_cast<std::size_t>(std::numeric_limits<int>::max())) refuse_span();
    using Value = typename View::non_const_value_type;
    ViewMemory& memory = views.emplace_back();
    memory.data = reinterpret_cast<std::byte*>(const_cast<Value*>(view.data()));
    for (int index = 0; index < most_view_rank; ++index) {
      const bool exists = index < static_cast<int>(View::rank);
      memory.extents[index] = exists ? view.extent_int(index) : 1;
      memory.strides[index] = exists ? static_cast<int>(view.stride(index)) : 0;
    }
    if (view.data() == nullptr) memory.extents[0] = 0;
    if (view.data() != nullptr && view.use_count() == 0) owns_memory = false;
    if (views.size() == 1) label = view.label();
  }

  [[noreturn]] void refuse_span() const;
  void settle(std::optional<IndexOrder> stated);
  void find_order_from_strides();
  FieldShape shape_with(int axes) const;

  FieldShape shape_;
  FieldShape shape_with_components_;

  mutable std::mutex mutex_;
  mutable std::map<std::uint64_t, bool> known_overlaps_;  // by the other's number
};

}  // namespace detail
}  // namespace partita
