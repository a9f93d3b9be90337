// What a step works on: fields, reduced values and flux registers.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/fields/seed.hpp"
#include "miniapp/fields/storage.hpp"
#include "miniapp/program/builder.hpp"
#include "partita/flux_register.hpp"

namespace partita {

// Indexed (i, j, k, c), from the box's first ghost cell.
template <class T>
using FieldView = Kokkos::View<T****, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>;

// What a cell starts with, and keeps if it belongs to a rank that does not run.
using StartValue = double (*)(const Point& cell, int component);

// Tuned kernels and checks find a field's cells in `values`. A field of a Mesh also has a View for
// each box, as a user of the library would, in `pack`. It may be only some of their components.
template <class T>
struct Field : Components<FieldView<T>> {
  Pack<FieldView<const T>> read_only{};  // the same Views, for a kernel that does not write them
  std::shared_ptr<const Storage> storage{};
  Array<T> values{};
  StartValue start = seed_at;
  int number = new_number();

  T* first_of(int block) const { return values.data() + storage->blocks[block].start; }
};

// With no packs yet, and set to 0. For T = float or double.
template <class T = double>
Field<T> make_field(const std::string& name, Storage storage);

struct RegisterField {
  FluxRegister fluxes;
  int number = new_number();
};

// A reduction's result. A kernel captures it whole, and reads it as `result()`.
struct ReducedValue {
  Kokkos::View<double, Space::memory_space> value;
  // A step can only see the packs that a kernel captures, so this one stands for the value.
  Pack<FieldView<const double>> marker = decltype(marker)::placeholder();
  int number = new_number();

  KOKKOS_FORCEINLINE_FUNCTION double operator()() const { return value(); }
};

}  // namespace partita
