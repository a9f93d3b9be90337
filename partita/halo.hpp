#pragma once

#include "partita/halo/gather.hpp"

namespace partita {

class Halo;

namespace detail {
const std::shared_ptr<HaloState>& halo_state(const Halo& halo);

template <class T>
using AllocatedView =
    Kokkos::View<T****,
                 std::conditional_t<fastest_axis == 0, Kokkos::LayoutLeft, Kokkos::LayoutStride>>;

// The extents are in the loop's order, and so are the values.
template <class T>
AllocatedView<T> view_on(T* values, const std::array<int, 3>& extents, int components) {
  const auto [i, j, k] = loop_order.of(extents);
  if constexpr (fastest_axis == 0) {
    return AllocatedView<T>(values, i, j, k, components);
  } else {
    const int order[]{swapped_axis(0), swapped_axis(1), swapped_axis(2), 3};
    const int sizes[]{i, j, k, components};
    return AllocatedView<T>(values, Kokkos::LayoutStride::order_dimensions(4, order, sizes));
  }
}
}  // namespace detail

// Fills the ghost cells of a View for each box. Like a Plan it holds geometry and no data, so it
// serves every field on those boxes until the next regrid. Copies share their tables.
//
// View b covers box b grown by the ghosts, from index 0. It is indexed (i, j, k, c) under
// LayoutLeft and (c, k, j, i) under LayoutRight, unless its pack states an order. With several
// ranks, a pack holds the Views of this rank's boxes only, and every rank makes the same calls in
// the same order. If one of those calls throws, the other ranks' calls come to throw too.
class Halo {
 public:
  using execution_space = Kokkos::DefaultExecutionSpace;

  // Boxes are in global indices. Throws std::invalid_argument if two of one level overlap, one
  // leaves the domain or the ranks disagree, and std::length_error for one that it cannot index
  // with an int. Leave the last argument out.
  Halo(const execution_space& exec, const std::vector<Box>& boxes, const HaloSpec& spec,
       const Distribution& distribution = {}, detail::LoopOrder order = detail::loop_order);
  Halo(const execution_space& exec, const Layout& layout, const HaloSpec& spec,
       const Distribution& distribution = {}, detail::LoopOrder order = detail::loop_order);

  // The halo of Views that have one more index along an axis; calls combine, for edges and nodes.
  // It is built on the first call, which all ranks make, and kept. Throws std::invalid_argument if
  // this halo fills between levels, lacks the axis, or is already on those faces.
  Halo faces(int axis) const { return Halo(state_->faces(axis)); }

  // A field is a pack, or components() or with_vector() of one. On one rank this does not wait.
  // Throws std::invalid_argument, before it writes anything, if a View does not fit its box.
  template <class... Fields>
  void fill(const Fields&... fields) const {
    state_->in_turn([&] {
      const auto launch = launch_of(state_->ghosts(), state_->check_for_fill(), fields...);
      launch.begin(state_->space, detail::halo_fill_label);
      launch.end(state_->space);
    });
  }

  // The two halves of fill(). Between them, kernels may read the fields but not write them.
  template <class... Fields>
  void begin(const Fields&... fields) const {
    state_->in_turn([&] {
      const auto launch = launch_of(state_->ghosts(), state_->check_for_fill(), fields...);
      launch.begin(state_->space, detail::halo_fill_label);
      if (!launch.exchange.plan.has_messages()) return state_->leave_for_end(nullptr);
      state_->leave_for_end([launch, &space = state_->space] { launch.end(space); });
    });
  }
  void end() const;

  // gather(fields..., temporary) is a chain's link that gives the temporary what fill(fields...)
  // would leave in them, without storing most ghost cells. With gather(fields..., temporaries...,
  // kernel), the kernel takes (Tile b, int i, int j, int k) and a Cell for each field, and writes
  // the temporaries as a compute does. The chain must be launched on one of this halo's plans.
  template <class... Arguments>
  auto gather(const Arguments&... arguments) const {
    return state_->in_turn([&] {
      return detail::GatherArguments<>{*state_, {}}.take(arguments...);
    });
  }

  // On nested levels, gives each covered cell the mean of its children, finest level first.
  template <class... Fields>
  void average_down(const Fields&... fields) const {
    state_->in_turn([&] {
      const detail::FieldCheck check = state_->check_for_averaging();
      if (state_->covered().empty()) detail::checked_fields(check, fields...);
      for (detail::HaloExchange& exchange : state_->covered()) {
        const auto launch = launch_of(exchange, check, fields...);
        launch.begin(state_->space, detail::halo_average_label);
        launch.end(state_->space);
      }
    });
  }

  // For each View, the position of its box in the list that was given.
  const std::vector<int>& own_boxes() const;

  // A field of zeros, with a View indexed (i, j, k, c) for each of this rank's boxes. They lie in
  // one allocation, which is much cheaper than one for each, and which lasts as long as the pack.
  // They have LayoutLeft, or LayoutStride if PARTITA_IJK_VIEW has another axis than i fastest.
  template <class T>
  Pack<detail::AllocatedView<T>> allocate(const std::string& label, int components) const {
    const std::vector<std::size_t> starts = state_->views().starts_in_one_array(components);
    const detail::Array<T> memory(Kokkos::view_alloc(state_->space, label), starts.back());
    std::vector<detail::AllocatedView<T>> views;
    views.reserve(starts.size());
    for (const std::array<int, 3>& extents : state_->views().extents())
      views.push_back(detail::view_on(memory.data() + starts[views.size()], extents, components));
    return {state_->space, views, memory};
  }

  // Each View's level and lowest cell, for kernels.
  BoxPlaces places() const;

  // From a number for each of this rank's Views, in a std::vector or a View, every rank gets one
  // for each box of the list that was given. It waits.
  template <class Numbers>
  auto allgather(const Numbers& own) const {
    using Number = std::remove_const_t<typename Numbers::value_type>;
    std::vector<double> values(own.size());
    if constexpr (Kokkos::is_view<Numbers>::value) {
      detail::fence(state_->space);
      const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), own);
      for (std::size_t b = 0; b < values.size(); ++b) values[b] = copy(b);
    } else {
      values.assign(own.begin(), own.end());
    }
    values = allgather_doubles(values);
    return std::vector<Number>(values.begin(), values.end());
  }

  // Plans whose kernels get a View's position and indices. Each is built when it is first asked
  // for, and kept.
  Plan cells() const;                      // all but the ghost cells
  Plan interior() const;                   // those that begin() gives all their neighbours
  Plan rim() const;                        // the other cells
  Plan outside() const;                    // the ghost cells beyond the domain
  Plan outside(int axis, int side) const;  // those beyond one wall; `side` is -1 or +1

 private:
  friend const std::shared_ptr<detail::HaloState>& detail::halo_state(const Halo& halo);

  explicit Halo(std::shared_ptr<detail::HaloState> state) : state_(std::move(state)) {}

  template <class... Fields>
  auto launch_of(detail::HaloExchange& exchange, const detail::FieldCheck& check,
                 const Fields&... fields) const {
    const auto all = detail::checked_fields(check, fields...);
    state_->require_ended();
    return detail::ExchangeLaunch{exchange, all,
                                  exchange.buffer_for(state_->space, all.contents, state_->ranks)};
  }

  std::vector<double> allgather_doubles(const std::vector<double>& own) const;

  std::shared_ptr<detail::HaloState> state_;
};

inline const std::shared_ptr<detail::HaloState>& detail::halo_state(const Halo& halo) {
  return halo.state_;
}

}  // namespace partita
