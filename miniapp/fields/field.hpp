// A field as a user of the library holds it: a View for each box, with its ghost cells.
#pragma once

#include "miniapp/backend/instance.hpp"
#include "miniapp/fields/seed.hpp"
#include "miniapp/fields/staggered.hpp"
#include "miniapp/fields/storage.hpp"
#include "partita/flux_register.hpp"

namespace partita {

// Indexed (i, j, k, c), from the box's first ghost cell.
template <class T>
using FieldView = Kokkos::View<T****, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>;

// The Views lie in one array, as those of an AMR code's arena do. Each starts on a cache line.
template <class T>
struct Arena {
  static constexpr int alignment = 32;

  // Not initialised.
  Arena(const std::string& name, const std::vector<Box>& frames, int components) {
    std::int64_t size = 0;
    for (const Box& frame : frames) {
      blocks.push_back({frame, size, frame.cells()});
      size += ceil_div(frame.cells() * components, alignment) * alignment;
    }
    values = allocate_staggered<T>(name, size);
    for (std::size_t b = 0; b < frames.size(); ++b)
      views.emplace_back(values.data() + blocks[b].start, frames[b].extent(0), frames[b].extent(1),
                         frames[b].extent(2), components);
  }

  Array<T> values;
  std::vector<StoredBlock> blocks;
  std::vector<FieldView<T>> views;
};

// What a cell starts with, and keeps if it belongs to a rank that does not run.
using StartValue = double (*)(const Point& cell, int component);

// Some of a pack's components. Its number stands for them in a task graph.
template <class T>
struct Field : Components<FieldView<T>> {
  int number;
  std::shared_ptr<Arena<T>> arena;
  StartValue start;
};

// A flux register, whose number stands for its sums in a task graph.
struct RegisterField {
  FluxRegister fluxes;
  int number;
};

// A reduction's result, where kernels can read it.
struct ReducedValue {
  Kokkos::View<double, Space::memory_space> value;
  int number;
};

}  // namespace partita
