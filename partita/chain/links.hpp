// A chain's kernels, and what they capture.
#pragma once

#include "partita/amr/record.hpp"
#include "partita/chain/outline.hpp"
#include "partita/plan.hpp"
#include "partita/support/tuple.hpp"
#include "partita/temporary.hpp"

namespace partita::detail {

template <class Kernel, int Count>
struct Compute {
  Kernel kernel;
  AnyTemporary::Facts temporaries[Count];

  Compute<Kernel, Count + 1> with_first(const AnyTemporary::Facts& first) const {
    Compute<Kernel, Count + 1> longer{kernel, {first}};
    std::copy_n(temporaries, Count, longer.temporaries + 1);
    return longer;
  }
};

template <class Link>
constexpr bool is_compute = false;
template <class Kernel, int Count>
constexpr bool is_compute<Compute<Kernel, Count>> = true;

template <class Kernel>
constexpr bool is_gather = false;

template <class Link>
constexpr bool is_gather_link = false;
template <class Kernel, int Count>
constexpr bool is_gather_link<Compute<Kernel, Count>> = is_gather<Kernel>;

// A gather that only copies one field, to a temporary of the same type.
template <class Link>
constexpr bool is_plain_gather = false;

// Converts to a Tile but, unlike a Tile, not to an int. So it tells whether a kernel's b is a Tile.
struct OnlyTile {
  KOKKOS_FUNCTION operator Tile() const;
};

template <class Kernel, class... Value>
constexpr bool takes_tile = std::is_invocable_v<const Kernel&, OnlyTile, int, int, int, Value...>;
template <class Kernel, class... Value>
constexpr bool takes_tile<Independent<Kernel>, Value...> = takes_tile<Kernel, Value...>;
template <class Kernel, class... Value>
constexpr bool takes_tile<Swapped<Kernel>, Value...> = takes_tile<Kernel, Value...>;
template <class Kernel, class... Value>
constexpr bool takes_tile<EachComponent<Kernel>, Value...> = takes_tile<Kernel, int, Value...>;

// KernelNumber counts from 1, and is there only to name the kernel in a compiler's error message.
template <int KernelNumber, class Kernel, int Count>
void outline_link(OutlineBuilder& builder, const Compute<Kernel, Count>& link) {
  static_assert(takes_tile<Kernel>,
                "the kernel of a partita::compute takes (partita::Tile b, int i, int j, int k). It "
                "cannot take an int for b, and it cannot reduce, since it may run more than once "
                "at an index; reduce in the chain's last kernel");
  if constexpr (is_gather<Kernel>) {
    builder.add_compute(link.temporaries, Count, Captures::of(link.kernel.kernel));
    builder.add_gathered(link.kernel.gathered_fields());
  } else {
    builder.add_compute(link.temporaries, Count, Captures::of(link.kernel));
  }
}

template <int KernelNumber, class T>
void outline_link(OutlineBuilder& builder, const Record<T>& link) {
  builder.add_record(link.fluxes.untyped().facts, link.axis, link.of_halo);
}

template <class Link>
constexpr bool is_last_kernel = !is_compute<Link> && !is_record<Link>;

template <class... Links>
struct Chain {
  static constexpr int size = sizeof...(Links);
  static_assert(size > 0 && (is_last_kernel<Links> + ... + 0) == 1 &&
                    is_last_kernel<std::tuple_element_t<size - 1, std::tuple<Links...>>>,
                "partita::chain takes any number of partita::compute and FluxRegister::record, and "
                "then one last kernel");
  static_assert(size <= most_links, "a chain has at most 32 kernels; make two of this one");

  static constexpr bool gathers = (is_gather_link<Links> || ...);

  static constexpr bool can_run_in_place = !on_gpu && size == 2 && (is_plain_gather<Links> || ...);

  Tuple<Links...> links;
  TileShape shape = {};

  const auto& last() const { return links.template get<size - 1>(); }

  // Calls visit(number, gather) for each link that gathers.
  template <class Visit>
  void for_each_gather(const Visit& visit) const {
    visit_gathers(visit, std::make_index_sequence<size>());
  }

  template <class Visit, std::size_t... Number>
  void visit_gathers(const Visit& visit, std::index_sequence<Number...> /*numbers*/) const {
    const auto visit_link = [&](int number, const auto& link) {
      if constexpr (is_gather_link<std::decay_t<decltype(link)>>) visit(number, link.kernel);
    };
    (visit_link(Number, links.template get<Number>()), ...);
  }

  // The same chain, with this in place of the library's choice.
  Chain with_shape(const TileShape& wanted) const {
    return {links, {loop_order.of(wanted.tile), wanted.threads, wanted.slab}};
  }

  template <class Change>
  auto with_last(const Change& change) const {
    return with_last(change(last()), std::make_index_sequence<size - 1>());
  }

  template <class Last, std::size_t... Earlier>
  auto with_last(const Last& last, std::index_sequence<Earlier...> /*earlier*/) const {
    using Changed = Chain<std::tuple_element_t<Earlier, std::tuple<Links...>>..., Last>;
    return Changed{decltype(Changed::links)(links.template get<Earlier>()..., last), shape};
  }

  // Throws std::invalid_argument, naming the kernel, for a chain that cannot be right.
  template <class... Value>
  ChainOutline outline(const std::string& label, const MeshOfPlan& mesh) const {
    static_assert(takes_tile<std::decay_t<decltype(last())>, Value&...>,
                  "a chain's last kernel takes (partita::Tile b, int i, int j, int k), and in a "
                  "reduction the value too. It cannot take an int for b");
    OutlineBuilder builder(label, mesh.has_axis, mesh.order);
    outline_links(builder, std::make_index_sequence<size - 1>());
    builder.add_last(Captures::of(last()));
    ChainOutline outline = std::move(builder).finish();
    if constexpr (can_run_in_place)
      outline.structure.runs_in_place = outline.structure.split == 0 && outline.whole_fills == 0 &&
                                        links.first.kernel.fields.all.first.has_adjacent_cells();
    return outline;
  }

  template <std::size_t... Number>
  void outline_links([[maybe_unused]] OutlineBuilder& builder,
                     std::index_sequence<Number...> /*numbers*/) const {
    (outline_link<Number + 1>(builder, links.template get<Number>()), ...);
  }
};

}  // namespace partita::detail
