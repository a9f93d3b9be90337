#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// Reduces as `Reducer` does, but into `*result`, in the device's memory or a kernel's own.
template <class Reducer>
class ReduceInto {
 public:
  using reducer = ReduceInto;
  using value_type = typename Reducer::value_type;
  using result_view_type = Kokkos::View<value_type, Space::memory_space, Kokkos::MemoryUnmanaged>;

  KOKKOS_FUNCTION ReduceInto(const Reducer& operation, value_type* result)
      : operation_(operation), result_(result) {}

  KOKKOS_FUNCTION void init(value_type& value) const { operation_.init(value); }
  KOKKOS_FUNCTION void join(value_type& to, const value_type& from) const {
    operation_.join(to, from);
  }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& to, const volatile value_type& from) const {
    operation_.join(to, from);
  }
#endif

  KOKKOS_FUNCTION value_type& reference() const { return *result_; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result_); }
  KOKKOS_FUNCTION bool references_scalar() const { return false; }

 private:
  Reducer operation_;
  value_type* result_;
};

}  // namespace partita::detail
