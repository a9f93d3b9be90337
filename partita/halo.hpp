#pragma once

#include <functional>

#include "partita/detail/halo_launch.hpp"
#include "partita/distribution.hpp"
#include "partita/halo_spec.hpp"
#include "partita/plan.hpp"
#include "partitions/layout.hpp"

namespace partita {

namespace detail {
struct HaloAccess;
}

// Some of a pack's components, which a Halo takes in place of the pack.
template <class View>
struct Components {
  Pack<View> pack;
  int first;
  int count;
};

template <class View>
Components<View> components(const Pack<View>& pack, int first, int count) {
  return {pack, first, count};
}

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
  // with an int.
  Halo(const execution_space& exec, const std::vector<Box>& boxes, const HaloSpec& spec,
       const Distribution& distribution = {});
  Halo(const execution_space& exec, const Layout& layout, const HaloSpec& spec,
       const Distribution& distribution = {});

  // A field is a pack, or components() of one. On one rank this does not wait. Throws
  // std::invalid_argument, before it writes anything, if a View does not fit its box.
  template <class... Fields>
  void fill(const Fields&... fields) const {
    in_turn([&] {
      begin_fill(fields...);
      end_exchange();
    });
  }

  // The two halves of fill(). Between them, kernels may read the fields but not write them.
  template <class... Fields>
  void begin(const Fields&... fields) const {
    in_turn([&] { begin_fill(fields...); });
  }
  void end() const;

  // On nested levels, gives each covered cell the mean of its children, finest level first.
  template <class... Fields>
  void average_down(const Fields&... fields) const {
    in_turn([&] {
      std::vector<detail::HaloExchange>& exchanges = covered_exchanges();
      const auto all = checked("average_down", /*takes_means=*/true, fields...);
      for (detail::HaloExchange& exchange : exchanges) {
        begin_exchange(exchange, detail::halo_average_label, all);
        end_exchange();
      }
    });
  }

  // For each View, the position of its box in the list that was given.
  const std::vector<int>& own_boxes() const;

  // Plans whose kernels get a View's position and indices. Each is built when it is first asked
  // for, and kept.
  Plan cells() const;     // all but the ghost cells
  Plan interior() const;  // those that begin() gives all their neighbours
  Plan rim() const;       // the other cells
  Plan outside() const;   // the ghost cells beyond the domain, which fill() leaves alone
  Plan outside(int axis, int side) const;  // those beyond one wall; `side` is -1 or +1

 private:
  friend class Graph;
  friend detail::HaloAccess;
  struct State;

  // Host threads take turns. If `work` throws, the other ranks are told.
  template <class Work>
  void in_turn(const Work& work) const {
    take_turn(std::cref(work));  // which std::function holds without allocating
  }
  void take_turn(const std::function<void()>& work) const;

  template <class... Fields>
  void begin_fill(const Fields&... fields) const {
    detail::HaloExchange& exchange = ghost_exchange();
    begin_exchange(exchange, detail::halo_fill_label,
                   checked("fill", exchange.takes_means(), fields...));
  }

  template <class... Fields>
  auto checked(const char* call, bool takes_means, const Fields&... fields) const {
    static_assert(sizeof...(Fields) > 0, "partita::Halo needs at least one pack");
    return list_of(checked_field(call, takes_means, fields)...);
  }

  template <class... Views>
  static detail::HaloFields<Views...> list_of(const detail::HaloField<Views>&... fields) {
    return detail::HaloFields<Views...>(fields...);
  }

  template <class View>
  auto checked_field(const char* call, bool takes_means, const Components<View>& field) const {
    return checked_field(call, takes_means, field.pack, field.first, field.count);
  }

  template <class View>
  detail::HaloField<View> checked_field(const char* call, bool takes_means, const Pack<View>& pack,
                                        int first = 0, std::optional<int> count = {}) const {
    const detail::PackRecord& record = detail::PackAccess::record_of(pack);
    if (takes_means && !detail::has_mean<typename View::value_type>) refuse_means(call);
    return {pack, first, checked_components(call, record, first, count),
            record.order == IndexOrder::ijk};
  }

  template <class Fields>
  void begin_exchange(detail::HaloExchange& exchange, const std::string& label,
                      Fields fields) const {
    using namespace detail;
    const Space& exec = space();
    require_ended();
    if (!exchange.has_messages()) {
      emit_regions(exec, exchange.local, fields, {}, LaunchFor{label});
      emit_split_cells(exec, exchange, fields, {}, LaunchFor{label});
      return leave_for_end(nullptr);
    }
    const Contents contents = fields.contents_of(exchange);
    HaloExchange::Buffer& buffer = buffer_for(exchange, contents.bytes_per_cell);
    emit_regions(exec, exchange.pack, fields, buffer.messages, LaunchFor{halo_pack_label});
    buffer.transfer.post({nullptr, exec}, contents);
    emit_regions(exec, exchange.local, fields, {}, LaunchFor{label});
    leave_for_end([&exec, &exchange, &buffer, fields] {
      buffer.transfer.wait({nullptr, exec});
      emit_regions(exec, exchange.unpack, fields, buffer.messages, LaunchFor{halo_unpack_label});
      emit_split_cells(exec, exchange, fields, buffer.messages, LaunchFor{halo_unpack_label});
    });
  }

  const execution_space& space() const;
  detail::HaloExchange& ghost_exchange() const;
  const detail::HaloExchange& recordable_exchange() const;
  std::vector<detail::HaloExchange>& covered_exchanges() const;
  detail::HaloExchange::Buffer& buffer_for(detail::HaloExchange& exchange,
                                           std::int64_t bytes_per_cell) const;
  int checked_components(const char* call, const detail::PackRecord& pack, int first,
                         std::optional<int> count) const;
  [[noreturn]] static void refuse_means(const char* call);
  void require_ended() const;
  void end_exchange() const;
  void leave_for_end(std::function<void()> rest) const;

  std::shared_ptr<State> state_;
};

}  // namespace partita
