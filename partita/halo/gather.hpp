// The link that Halo::gather makes. It is a compute, whose kernel finds each cell where it is kept.
#pragma once

#include "partita/cell.hpp"
#include "partita/chain/links.hpp"
#include "partita/halo/gather_tables.hpp"
#include "partita/halo/launch.hpp"
#include "partita/halo/state.hpp"

namespace partita::detail {

template <class Kernel, class... Fields>
struct Gather {
  HaloFields<Fields...> fields;
  Kernel kernel;
  GatherLookup lookup;
  HaloState* halo;  // for the host. A launch first makes sure that its plan's halo is this one

  // A gather that is a launch of its own follows a whole fill.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Tile& tile, int i, int j, int k) const {
    read(tile.keeping_ == Keeping::stored ? GatherSource{tile.box_, {}}
                                          : lookup.source_of(tile.box_, i, j, k),
         tile, i, j, k);
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const GatherSource& source, const Tile& tile, int i, int j,
                                        int k) const {
    fields.all.apply([&](const Fields&... field) PARTITA_INLINE_LAMBDA {
      kernel(tile, i, j, k,
             field.cell(source.view, i + source.shift[0], j + source.shift[1],
                        k + source.shift[2])...);
    });
  }

  // The same kernel for cells that all have one source.
  struct From {
    const Gather& gather;
    GatherSource source;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(const Tile& tile, int i, int j, int k) const {
      gather.read(source, tile, i, j, k);
    }
  };

  // With the halo's own buffer, unless it is given another.
  ExchangeLaunch<HaloFields<Fields...>> exchange(ExchangeBuffer* buffer = nullptr) const {
    return {halo->ghosts(), fields,
            buffer != nullptr
                ? *buffer
                : halo->ghosts().buffer_for(halo->space, fields.contents, halo->ranks)};
  }

  // What must be filled on this rank before the kernel runs.
  const StageTables& local_stage(bool fills_all) const {
    return fills_all ? halo->ghosts().local : halo->gather_tables().rest_tables;
  }
};

template <class Kernel, class... Fields>
constexpr bool is_gather<Gather<Kernel, Fields...>> = true;

// Without a kernel, the fields' components follow each other in one temporary.
template <class T>
struct CopyCells {
  Temporary<T> to;

  template <class... Cells>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Tile& b, int i, int j, int k,
                                              const Cells&... cells) const {
    int next = 0;
    const auto copy = [&](const auto& cell) PARTITA_INLINE_LAMBDA {
      to[b](i, j, k, next++) = cell[0];
      PARTITA_KEEP_LOOP
      for (int c = 1; c < cell.size(); ++c) to[b](i, j, k, next++) = cell[c];
    };
    (copy(cells), ...);
  }
};

template <class Argument>
constexpr bool is_temporary = false;
template <class T>
constexpr bool is_temporary<Temporary<T>> = true;

// Sorts the arguments of Halo::gather: fields, then temporaries, and then perhaps a kernel.
template <class... Fields>
struct GatherArguments {
  HaloState& halo;
  std::tuple<Fields...> fields;

  template <class Next, class... Rest>
  auto take(const Next& next, const Rest&... rest) const {
    if constexpr (is_temporary<Next>) {
      static_assert(sizeof...(Fields) > 0, "partita::Halo::gather takes its fields first");
      return with_temporaries(std::tuple(next), rest...);
    } else {
      static_assert(sizeof...(Rest) > 0,
                    "partita::Halo::gather needs a Temporary after its fields");
      auto field = checked_field(halo.check_for_fill("partita::Halo::gather"), next);
      return GatherArguments<Fields..., decltype(field)>{halo,
                                                         std::tuple_cat(fields, std::tuple(field))}
          .take(rest...);
    }
  }

  template <class... Temporaries>
  auto with_temporaries(const std::tuple<Temporaries...>& temporaries) const {
    static_assert(sizeof...(Temporaries) == 1,
                  "without a kernel, partita::Halo::gather fills one temporary; give each of the "
                  "others a gather of its own");
    const auto& to = std::get<0>(temporaries);
    const auto count = [](const Fields&... field) { return (field.count + ...); };
    if (const int all = std::apply(count, fields);
        halo.views().has_cells() && all != to.components())
      throw std::invalid_argument("partita::Halo::gather: the fields have " + std::to_string(all) +
                                  " components, but the temporary has " +
                                  std::to_string(to.components()));
    return with_temporaries(temporaries, CopyCells<typename Temporaries::value_type...>{to});
  }

  template <class... Temporaries, class Next, class... Rest>
  auto with_temporaries(const std::tuple<Temporaries...>& temporaries, const Next& next,
                        const Rest&... rest) const {
    if constexpr (is_temporary<Next>) {
      return with_temporaries(std::tuple_cat(temporaries, std::tuple(next)), rest...);
    } else {
      static_assert(sizeof...(Rest) == 0 && takes_tile<Next, Cell<typename Fields::value_type>...>,
                    "the kernel of partita::Halo::gather comes last, and takes (partita::Tile b, "
                    "int i, int j, int k) and a partita::Cell for each field");
      const Gather<Next, Fields...> gather{std::apply(list_of<Fields...>, fields), next,
                                           halo.gather_tables().lookup, &halo};
      const auto link = [&](const Temporaries&... each) {
        return Compute<Gather<Next, Fields...>, sizeof...(each)>{gather, {each.untyped().facts...}};
      };
      return std::apply(link, temporaries);
    }
  }
};

}  // namespace partita::detail
