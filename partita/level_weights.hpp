#pragma once

#include <stdexcept>

#include "partita/backend/kokkos.hpp"

namespace partita {

// A number for each level, in a form that a kernel can capture. Any list of numbers becomes one,
// and so does a View of rank 1, which is then read when the kernel runs.
class LevelWeights {
 public:
  static constexpr int most_listed = 32;

  // These throw std::length_error for a longer list than that, which a View can hold.
  LevelWeights(std::initializer_list<double> list) { take(list.begin(), list.size()); }

  template <class List, class = decltype(std::size(std::declval<const List&>()))>
  LevelWeights(const List& list) {
    if constexpr (!Kokkos::is_view<List>::value) {
      take(list, std::size(list));
    } else if constexpr (!detail::kernels_can_access<List>) {
      take(list, list.size());
    } else {
      static_assert(std::is_same_v<typename List::non_const_value_type, double>,
                    "partita: a View of weights must hold doubles");
      in_view_ = list;
      size_ = list.extent_int(0);
    }
  }

  // The same times a number in a View of rank 0, such as a time step that is still on the device.
  LevelWeights times(const Kokkos::View<const double, detail::Space::memory_space>& factor) const {
    LevelWeights scaled = *this;
    scaled.factor_ = factor;
    return scaled;
  }

  int size() const { return size_; }

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int level) const {
    const double weight = in_view_.data() != nullptr ? in_view_(level) : listed_[level];
    return factor_.data() != nullptr ? factor_() * weight : weight;
  }

 private:
  template <class List>
  void take(const List& list, std::size_t size) {
    if (size > most_listed)
      throw std::length_error(
          "partita: give the weights of over 32 levels in a View on the device");
    size_ = static_cast<int>(size);
    for (int level = 0; level < size_; ++level) listed_[level] = list[level];
  }

  double listed_[most_listed]{};
  detail::Array<const double> in_view_;
  Kokkos::View<const double, detail::Space::memory_space> factor_;
  int size_ = 0;
};

}  // namespace partita
