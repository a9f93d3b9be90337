// The link that Halo::gather makes. It is a compute, whose kernel finds each cell where it is kept.
#pragma once

#include "partita/cell.hpp"
#include "partita/chain/links.hpp"
#include "partita/halo/gather_tables.hpp"
#include "partita/halo/launch.hpp"
#include "partita/halo/state.hpp"

namespace partita::detail {

// The cells of a field that one source holds, by the indices of the box that gathers them.
template <class T>
struct SourceCells {
  ComponentWindows<T> view;
  const GatherSource& source;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION Cell<T> operator()(int i, int j, int k) const {
    const int* const strides = view.window.strides;
    return {view.window.first + (ViewOffset{i + source.shift[0]} * strides[0] +
                                 ViewOffset{j + source.shift[1]} * strides[1] +
                                 ViewOffset{k + source.shift[2]} * strides[2]),
            view.stride, count};
  }

  KOKKOS_FORCEINLINE_FUNCTION SourceCells component(int c) const {
    return {{view[c], 0}, source, 1};
  }

  bool are_adjacent() const { return view.window.strides[0] == 1; }

  // Of adjacent cells.
  void prefetch_row(int first, int end, int j, int k) const {
    const Cell<T> cell = (*this)(first, j, k);
    for (int c = 0; c < count; ++c) {
      for (int n = 0; n < end - 1 - first; n += cells_in_line<T>) host_prefetch(&cell[c] + n);
      host_prefetch(&cell[c] + (end - 1 - first));
    }
  }
};

// Stands for the kernel of a gather that has none. The fields' components follow each other in
// `to`.
template <class T>
struct CopyCells {
  Temporary<T> to;
};

template <class Kernel>
constexpr bool is_copy = false;
template <class T>
constexpr bool is_copy<CopyCells<T>> = true;
template <class T>
constexpr bool takes_loop_indices<CopyCells<T>> = true;

template <class Kernel, class... Fields>
struct Gather {
  static constexpr bool only_copies = is_copy<Kernel>;

  HaloFields<Fields...> fields;
  Kernel kernel;
  GatherLookup lookup;
  HaloState* halo;  // for the host. A launch first makes sure that its plan's halo has this number
  std::uint64_t halo_number;

  // A gather that is a launch of its own follows a whole fill.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Tile& tile, int i, int j, int k) const {
    read(GatherSource{tile.box_, {}}, [&](const auto& visit, const auto&... /*cells*/)
                                          PARTITA_INLINE_LAMBDA { visit(tile, i, j, k); });
  }

  // for_each(visit, cells...) calls visit(tile, i, j, k) at indices that `source` holds, which
  // reads those SourceCells.
  template <class ForEach>
  KOKKOS_FORCEINLINE_FUNCTION void read(const GatherSource& source, const ForEach& for_each) const {
    fields.all.apply([&](const Fields&... field) PARTITA_INLINE_LAMBDA {
      pass_on(kernel, for_each,
              SourceCells<typename Fields::value_type>{field.source(source.view), source,
                                                       field.count}...);
    });
  }

  template <class Other, class ForEach, class... Cells>
  KOKKOS_FORCEINLINE_FUNCTION static void pass_on(const Other& kernel, const ForEach& for_each,
                                                  const Cells&... cells) {
    const auto visit = [&](const Tile& b, int i, int j, int k)
                           PARTITA_INLINE_LAMBDA { kernel(b, i, j, k, cells(i, j, k)...); };
    for_each(visit, cells...);
  }

  // A component at a time, so that the inner loop is a plain one.
  template <class T, class ForEach, class... Cells>
  KOKKOS_FORCEINLINE_FUNCTION static void pass_on(const CopyCells<T>& copy, const ForEach& for_each,
                                                  const Cells&... cells) {
    int next = 0;
    const auto copy_field = [&](const auto& field) PARTITA_INLINE_LAMBDA {
      PARTITA_KEEP_LOOP
      for (int c = 0; c < field.count; ++c, ++next) {
        const auto from = field.component(c);
        const auto visit = [&](const Tile& b, int i, int j, int k) PARTITA_INLINE_LAMBDA {
          if (b.keeping_ == Keeping::shared_rings)
            begin_copy_to_scratch(copy.to[b].in_loop(i, j, k, next), from(i, j, k)[0]);
          else
            copy.to[b].in_loop(i, j, k, next) = from(i, j, k)[0];
        };
        for_each(visit, from);
      }
    };
    (copy_field(cells), ...);
  }

  // With the halo's own buffer, unless it is given another.
  ExchangeLaunch<HaloFields<Fields...>> exchange(ExchangeBuffer* buffer = nullptr) const {
    return {halo->ghosts(), fields,
            buffer != nullptr
                ? *buffer
                : halo->ghosts().buffer_for(halo->space, fields.contents, halo->ranks)};
  }

  std::vector<GatheredField> gathered_fields() const {
    std::vector<GatheredField> all;
    const auto add = [&](const auto& field) {
      for (const SharedPack& pack : Captures::of(field).packs)
        all.push_back({pack, field.first, field.first + field.count,
                       std::vector(field.vectors, field.vectors + field.vector_count)});
    };
    fields.all.on_host(add);
    return all;
  }

  void announce(const std::shared_ptr<HaloState>& kept) const {
    if (!Observer::any()) return;
    Observer::announce(Captures::of(fields).packs, [kept, launch = exchange()] {
      launch.emit_stage(kept->space, kept->ghosts().local, LaunchFor{halo_fill_label});
    });
  }

  // What must be filled on this rank before the kernel runs.
  const StageTables& local_stage(bool fills_all) const {
    return fills_all ? halo->ghosts().local : halo->gather_tables().rest_tables;
  }
};

template <class Kernel, class... Fields>
constexpr bool is_gather<Gather<Kernel, Fields...>> = true;

template <class T, class Field>
constexpr bool is_plain_gather<Compute<Gather<CopyCells<T>, Field>, 1>> =
    std::is_same_v<T, typename Field::value_type>;

template <class T, class... Cells>
constexpr bool takes_tile<CopyCells<T>, Cells...> = true;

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
      using Link = Gather<InLoopOrder<Next>, Fields...>;
      const Link gather{std::apply(list_of<Fields...>, fields), in_loop_order(next),
                        halo.gather_tables().lookup, &halo, halo.number};
      const auto link = [&](const Temporaries&... each) {
        return Compute<Link, sizeof...(each)>{gather, {each.untyped().facts...}};
      };
      return std::apply(link, temporaries);
    }
  }
};

}  // namespace partita::detail
