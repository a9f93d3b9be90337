#pragma once

#include "partita/pack/box_view.hpp"
#include "partita/pack/captures.hpp"
#include "partita/tile.hpp"

namespace partita {

template <class View>
class OutputPack;

namespace detail {
struct PackAccess;
}

// A View for each box, in a form that a kernel can capture: `pack[b]` indexes like `views[b]`. It
// keeps the Views alive, and costs about as much to copy as one View.
template <class View>
class Pack {
  using Layout = typename View::array_layout;
  static constexpr int rank = View::rank;

  static_assert(
      Kokkos::is_view<View>::value,
      "partita::pack takes Kokkos::View; for an OffsetView, pack its view() and index from 0");
  static_assert(detail::kernels_can_access<View>,
                "partita::pack: kernels cannot read this View's memory space; copy it to "
                "Kokkos::DefaultExecutionSpace::memory_space with create_mirror_view_and_copy");
  static_assert(rank >= 1 && rank <= 5, "partita::pack: a box's View must have rank 1 to 5");
  static_assert(std::is_same_v<Layout, Kokkos::LayoutLeft> ||
                    std::is_same_v<Layout, Kokkos::LayoutRight> ||
                    std::is_same_v<Layout, Kokkos::LayoutStride>,
                "partita::pack: use LayoutLeft, LayoutRight or LayoutStride");
  static_assert(!View::memory_traits::is_atomic,
                "partita::pack: pack Views without the Atomic trait, and call Kokkos::atomic_add");

 public:
  using view_type = detail::BoxView<typename View::value_type, rank, Layout>;

  Pack() = default;

  // Throws std::length_error if a View spans more elements than an int can count.
  Pack(const Kokkos::DefaultExecutionSpace& exec, const std::vector<View>& views,
       std::optional<IndexOrder> order = {})
      : size_(static_cast<int>(views.size())) {
    const auto owned = std::make_shared<Owned>(exec, views, order);
    table_ = owned->table.data();
    owner_ = detail::PackOwner(owned);
  }

  // For Views that wrap parts of `memory`, which the pack then keeps alive.
  template <class Memory, class = std::enable_if_t<Kokkos::is_view<Memory>::value>>
  Pack(const Kokkos::DefaultExecutionSpace& exec, const std::vector<View>& views,
       const Memory& memory)
      : size_(static_cast<int>(views.size())) {
    const auto owned = std::make_shared<Owned>(exec, views, std::nullopt);
    owned->memory = std::make_shared<Memory>(memory);
    owned->owns_memory = true;
    owned->label = memory.label();
    table_ = owned->table.data();
    owner_ = detail::PackOwner(owned);
  }

  // A pack with an id() but no Views, which needs no running Kokkos. It stands for a field where a
  // step is only outlined.
  static Pack placeholder() {
    Pack empty;
    empty.owner_ =
        detail::PackOwner(std::make_shared<detail::PackRecord>(std::vector<View>(), std::nullopt));
    return empty;
  }

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return size_; }

  // Copies share it, as do as_output() and without_ghosts(). For the host only.
  std::uint64_t id() const { return owner_.record().number; }

  // For the host only.
  std::vector<View> views() const {
    return size_ == 0 ? std::vector<View>() : static_cast<const Owned&>(owner_.record()).kept;
  }

  // For kernels only: the table is in the device's memory.
  KOKKOS_FORCEINLINE_FUNCTION view_type operator[](int b) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (b < 0 || b >= size_) Kokkos::abort("partita::Pack: there is no View for this box");
#endif
    return detail::in_global_memory(table_)[b];
  }

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION typename View::value_type& operator()(int b, Index... index) const {
    return (*this)[b](index...);
  }

  // A chain's kernels only read a pack, so that the library knows what they write.
  KOKKOS_FORCEINLINE_FUNCTION auto operator[](const Tile& b) const {
#ifndef PARTITA_GPU
    if (b.keeping_ == detail::Keeping::probed_rings) static_cast<void>(detail::PackOwner(owner_));
#endif
    return detail::ReadOnlyUnless_as_output<view_type>((*this)[static_cast<int>(b)]);
  }

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION const typename View::value_type& operator()(
      const Tile& b, Index... index) const {  // see as_output()
    return (*this)[b](index...);
  }

  // The same Views, as `output[b]`, for a chain's last kernel, or for any kernel that stores
  // between ghost cells. See OutputView for why that is faster on a GPU. Loads through it are
  // slower.
  OutputPack<View> as_output() const { return OutputPack<View>(*this); }

  // The same Views, with the promise that the kernel reads no ghost cell of them. A chain that
  // gathers them then need not fill those.
  Pack without_ghosts() const {
    Pack promised = *this;
    promised.owner_ = owner_.used_as(detail::PackUse::own_cell);
    return promised;
  }

 private:
  friend detail::PackAccess;
  friend OutputPack<View>;

  // The Views are held in a host's vector, so they are freed like any others.
  struct Owned : detail::PackRecord {
    Owned(const detail::Space& exec, const std::vector<View>& views,
          std::optional<IndexOrder> order)
        : PackRecord(views, order),
          kept(views),
          table(detail::copy_to(exec, "pack", std::vector<view_type>(views.begin(), views.end()))) {
    }

    std::vector<View> kept;
    detail::Array<view_type> table;
    std::shared_ptr<const void> memory;
  };

  const view_type* table_ = nullptr;
  detail::PackOwner owner_;
  int size_ = 0;
};

template <class View>
class OutputPack {
 public:
  using view_type =
      std::conditional_t<detail::on_gpu, detail::OutputView<typename Pack<View>::view_type>,
                         typename Pack<View>::view_type>;

  OutputPack() = default;
  explicit OutputPack(const Pack<View>& pack) : pack_(pack) {
    pack_.owner_ = pack.owner_.used_as(detail::PackUse::output);
  }

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return pack_.size(); }

  KOKKOS_FORCEINLINE_FUNCTION view_type operator[](int b) const { return view_type(pack_[b]); }

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) operator()(int b, Index... index) const {
    return (*this)[b](index...);
  }

 private:
  Pack<View> pack_;
};

// Copies a table of the Views to the device, and waits for `exec`. Pack again after a regrid.
template <class View>
Pack<View> pack(const Kokkos::DefaultExecutionSpace& exec, const std::vector<View>& views) {
  return {exec, views};
}

// The same, for Views whose order a Halo cannot tell from their layout, or would take otherwise.
template <class View>
auto pack(const Kokkos::DefaultExecutionSpace& exec, const std::vector<View>& views,
          IndexOrder order) {
  using WithLayout = Kokkos::View<typename View::data_type, typename View::array_layout,
                                  typename View::device_type, typename View::memory_traits>;
  return Pack<WithLayout>(exec, std::vector<WithLayout>(views.begin(), views.end()), order);
}

namespace detail {

struct PackAccess {
  template <class View>
  static const PackRecord& record_of(const Pack<View>& pack) {
    return pack.owner_.record();
  }
};

template <class View, std::size_t... Axis>
auto slices_of(const View& array, std::index_sequence<Axis...> /*other_axes*/) {
  const auto slice = [&](std::size_t b) {
    return Kokkos::subview(array, b, (static_cast<void>(Axis), Kokkos::ALL)...);
  };
  std::vector<decltype(slice(0))> slices;
  for (std::size_t b = 0; b < array.extent(0); ++b) slices.push_back(slice(b));
  return slices;
}

}  // namespace detail

// One array for all boxes, whose first index is the box: `pack(b, ...)` is `array(b, ...)`.
// Whatever its layout, a Halo takes it as (b, c, k, j, i).
template <class Data, class... Properties>
auto pack(const Kokkos::DefaultExecutionSpace& exec,
          const Kokkos::View<Data, Properties...>& array) {
  constexpr int rank = Kokkos::View<Data, Properties...>::rank;
  static_assert(rank >= 2,
                "partita::pack: one array for all boxes needs the box as its first index");
  return pack(exec, detail::slices_of(array, std::make_index_sequence<rank - 1>()),
              IndexOrder::kji);
}

}  // namespace partita
