// What a Halo, a FluxRegister and remap take in place of a whole pack.
#pragma once

#include "partita/pack.hpp"

namespace partita {

template <class View>
struct Components {
  Pack<View> pack;
  int first;
  int count;
};

// Some of a pack's components.
template <class View>
Components<View> components(const Pack<View>& pack, int first, int count) {
  return {pack, first, count};
}

template <class Field>
struct WithVector {
  Field field;
  int first;
};

// Says that the pack's components from `first` on are a vector's along i, j and k, as far as the
// mesh has those axes. A reflecting wall changes the sign of the normal one. `field` is a pack, its
// components(), or another with_vector().
template <class Field>
WithVector<Field> with_vector(const Field& field, int first) {
  return {field, first};
}

}  // namespace partita
