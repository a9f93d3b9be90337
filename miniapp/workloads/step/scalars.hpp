// Adjacent cells that a host thread takes together, with an instruction for each of them.
#pragma once

namespace partita::step {

// Has the operators of a vector that the made kernel uses. The file that runs it is compiled
// without automatic vectorisation.
template <class T>
struct Scalars {
  static constexpr int size = 4;

  T lanes[size];

  T operator[](int n) const { return lanes[n]; }

  Scalars& operator+=(const Scalars& other) {
    for (int n = 0; n < size; ++n) lanes[n] += other.lanes[n];
    return *this;
  }

  Scalars& operator+=(T term) {
    for (T& lane : lanes) lane += term;
    return *this;
  }

  friend Scalars operator+(Scalars sum, T term) { return sum += term; }

  friend Scalars operator*(Scalars product, T factor) {
    for (T& lane : product.lanes) lane *= factor;
    return product;
  }
};

}  // namespace partita::step
