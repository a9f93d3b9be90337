// The fields of one call to a halo, as its kernels see them.
#pragma once

#include "partita/fields.hpp"
#include "partita/halo/bodies.hpp"
#include "partita/halo/views.hpp"
#include "partita/ranks/agreement.hpp"
#include "partita/support/tuple.hpp"

namespace partita::detail {

template <class T>
struct ComponentWindows {
  using value_type = T;

  Window<T> window;  // on the first component
  std::int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION Window<T> operator[](int component) const {
    Window<T> moved = window;
    moved.first += component * stride;
    return moved;
  }

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows from(const int (&index)[3]) const {
    ComponentWindows moved = *this;
    moved.window.first = &window(index[0], index[1], index[2]);
    return moved;
  }

  // From index `last` backwards, along each axis where that is not 0.
  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows back_from(const int (&last)[3]) const {
    ComponentWindows turned = from(last);
    PARTITA_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      if (last[axis] != 0) turned.window.strides[axis] = -window.strides[axis];
    return turned;
  }

  // With the axes in another order. An index into `strides` would cost a GPU thread its registers.
  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows along(const std::uint8_t (&axes)[3]) const {
    const auto stride_along = [&](int axis) {
      return axis == 0 ? window.strides[0] : axis == 1 ? window.strides[1] : window.strides[2];
    };
    return {{window.first, {stride_along(axes[0]), stride_along(axes[1]), stride_along(axes[2])}},
            stride};
  }
};

// An exchange's buffer, for fields of one size.
struct BufferBytes {
  const BufferBlock* blocks = nullptr;
  std::byte* bytes = nullptr;
  std::int64_t bytes_per_cell = 0;  // of all components of all fields
};

// What an exchange needs of a field, but for its Views.
template <class T>
struct ExchangedField {
  using value_type = T;
  static constexpr int most_vectors = 4;

  int first = 0;
  int count = 0;
  int vector_count = 0;
  int vectors[most_vectors]{};    // their first components
  std::int64_t bytes_before = 0;  // in the buffer, for each of its cells

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<T> in_buffer(const BlockCell& cell,
                                                            const BufferBytes& buffer) const {
    const BufferBlock block = buffer.blocks[~cell.block];
    std::byte* const start = buffer.bytes + block.cells_before_stretch * buffer.bytes_per_cell +
                             block.cells_of_stretch * bytes_before;
    return {{reinterpret_cast<T*>(start) + block.first, {1, block.row, block.plane}},
            block.cells_of_stretch};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool changes_sign(int c, Mirrored mirrored) const {
    bool changes = false;
    PARTITA_UNROLL
    for (int n = 0; n < most_vectors; ++n) {
      const auto axis = static_cast<unsigned>(first + c - vectors[n]);
      changes = changes || (n < vector_count && axis < 3 &&
                            (mirrored >> swapped_axis(static_cast<int>(axis)) & 1) != 0);
    }
    return changes;
  }

  void take_place(Contents& contents, Digest& digest) {
    constexpr ValueType value = ValueType::of<T>();
    for (const int fact : {static_cast<int>(value.kind), value.bytes, first, count})
      digest.add(fact);
    bytes_before = contents.bytes_per_cell;
    contents.bytes_per_cell += count * std::int64_t{sizeof(T)};
  }
};

template <class View>
constexpr bool names_its_layout = false;

template <class Data, class... Properties>
constexpr bool names_its_layout<Kokkos::View<Data, Properties...>> =
    (Kokkos::is_array_layout<Properties>::value || ...);

// A range of a pack's components. An exchange reads a field's source(), and fills its target().
template <class View>
struct HaloField : ExchangedField<typename View::non_const_value_type> {
  using T = typename View::non_const_value_type;
  static constexpr int rank = View::rank;
  static constexpr bool is_const = std::is_const_v<typename View::value_type>;

  static_assert(rank <= 4,
                "partita::Halo takes Views indexed (i, j, k, c) or (c, k, j, i), of rank 4 at "
                "most; pack one array for all boxes as it is, not in a std::vector");
  static_assert(rank == 1 || views_are_ijk || names_its_layout<View>,
                "partita::Halo cannot tell the order of this View's indices, since its default "
                "layout differs between backends; name LayoutLeft for (i, j, k) or LayoutRight for "
                "(k, j, i), define PARTITA_IJK_VIEW, or call partita::pack(exec, views, "
                "partita::IndexOrder::ijk) or ::kji");
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= buffer_alignment,
                "partita::Halo needs values that are trivially copyable, and aligned to 16 bytes "
                "at most");

  Pack<View> pack;
  bool i_first;

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<T> source(int b) const {
    const auto view = pack[b];
    const auto stride = [&](int axis) {
      if (axis >= rank) return 0;
      return static_cast<int>(i_first ? view.stride(axis) : view.stride(rank - 1 - axis));
    };
    // If there are several components, they are the last of (i, j, k, c), (i, j, c) or (i, c).
    return {{values_in_global_memory(const_cast<T*>(view.data())) + this->first * stride(rank - 1),
             {stride(swapped_axis(0)), stride(swapped_axis(1)), stride(swapped_axis(2))}},
            stride(rank - 1)};
  }

  // Along the fastest axis, in every View. For a host backend only.
  bool has_adjacent_cells() const {
    using Layout = typename View::array_layout;
    if constexpr (!std::is_same_v<Layout, Kokkos::LayoutStride>)
      return (i_first ? fastest_axis : rank - 1 - fastest_axis) ==
             (std::is_same_v<Layout, Kokkos::LayoutLeft> ? 0 : rank - 1);
    for (int b = 0; b < pack.size(); ++b)
      if (source(b).window.strides[0] != 1) return false;
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<T> target(int b) const {
    static_assert(!is_const, "partita::Halo writes its Views, so none may be const");
    return source(b);
  }
};

template <class Field>
KOKKOS_FORCEINLINE_FUNCTION auto source_at(const Field& field, const BlockCell& cell,
                                           const BufferBytes& buffer) {
  return (cell.block < 0 ? field.in_buffer(cell, buffer) : field.source(cell.block))
      .from(cell.index);
}

template <class Field>
KOKKOS_FORCEINLINE_FUNCTION auto target_at(const Field& field, const BlockCell& cell,
                                           const BufferBytes& buffer) {
  return (cell.block < 0 ? field.in_buffer(cell, buffer) : field.target(cell.block))
      .from(cell.index);
}

// These throw std::invalid_argument unless the field fits the Views.
template <class View>
HaloField<View> checked_field(const FieldCheck& check, const Pack<View>& pack, int first = 0,
                              std::optional<int> count = {}) {
  using T = typename View::non_const_value_type;
  const PackRecord& record = PackAccess::record_of(pack);
  require_one_order(check.views.order(), loop_order);
  check.require_arithmetic(has_mean<T>, has_slopes<T>);
  return {{first, check.components(record, first, count)}, pack, record.order == IndexOrder::ijk};
}

template <class View>
HaloField<View> checked_field(const FieldCheck& check, const Components<View>& field) {
  return checked_field(check, field.pack, field.first, field.count);
}

template <class View>
HaloField<View> checked_field(const FieldCheck& /*check*/, const std::vector<View>& /*views*/) {
  static_assert(
      sizeof(View) == 0,
      "Partita takes a field as a pack, which you keep until the next regrid: const auto u "
      "= partita::pack(exec, views)");
  return {};
}

// A program that has no Views for a field says itself where the cells lie. See tuned_kernels.hpp.
template <class Field, class = std::enable_if_t<
                           std::is_base_of_v<ExchangedField<typename Field::value_type>, Field>>>
Field checked_field(const FieldCheck& /*check*/, const Field& own) {
  return own;
}

template <class Field>
auto checked_field(const FieldCheck& check, const WithVector<Field>& given) {
  auto field = checked_field(check, given.field);
  static_assert(has_mean<typename decltype(field)::value_type>,
                "partita::with_vector needs numbers, whose sign a wall can change");
  if (field.vector_count == field.most_vectors) check.refuse("a field has at most 4 vectors");
  check.require_vector(PackAccess::record_of(field.pack), given.first);
  field.vectors[field.vector_count++] = given.first;
  return field;
}

template <class... Fields>
struct HaloFields {
  Tuple<Fields...> all;
  Contents contents;

  static constexpr bool any_has_slopes = (has_slopes<typename Fields::value_type> || ...);
};

template <class... Fields>
HaloFields<Fields...> list_of(Fields... fields) {
  static_assert(sizeof...(Fields) > 0, "partita::Halo needs at least one pack");
  Contents contents;
  Digest digest;
  (fields.take_place(contents, digest), ...);
  contents.digest = digest.value();
  return {Tuple<Fields...>(fields...), contents};
}

template <class... Fields>
auto checked_fields(const FieldCheck& check, const Fields&... fields) {
  return list_of(checked_field(check, fields)...);
}

}  // namespace partita::detail
