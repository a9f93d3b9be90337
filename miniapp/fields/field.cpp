#include "miniapp/fields/field.hpp"

namespace partita {
namespace {

std::uintptr_t bytes_of_stagger = 0;

// An array that starts on a multiple of 256 bytes, and is not initialised.
//
// In huge pages, a Xeon takes a load to depend on a recent store whose address is the same modulo
// 1 MB. So each large field starts a further 388 KB into that period, whatever its size. A view's
// data follows a header of Kokkos's, so even other fields need moving to be aligned.
template <class T>
Array<T> allocate_staggered(const std::string& name, std::int64_t size) {
  constexpr std::int64_t megabyte = (1 << 20) / sizeof(T);
  constexpr std::int64_t alignment = 256 / sizeof(T);
  bytes_of_stagger += 388 << 10;

  const std::int64_t period = !on_gpu && size >= 2 * megabyte ? megabyte : alignment;
  const Array<T> room = allocate<T>(name, size + period);
  const auto address = reinterpret_cast<std::uintptr_t>(room.data());
  const auto first = static_cast<std::int64_t>((bytes_of_stagger - address) / sizeof(T) % period);
  return Kokkos::subview(room, std::pair(first, first + size));
}

}  // namespace

template <class T>
Field<T> make_field(const std::string& name, Storage storage) {
  const Array<T> values = allocate_staggered<T>(name, storage.size);
  Kokkos::parallel_for(
      "partita::first touch",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, storage.size),
      KOKKOS_LAMBDA(std::int64_t i) { values(i) = 0; });
  return {{{}, 0, storage.components}, {}, std::make_shared<Storage>(std::move(storage)), values};
}

template Field<double> make_field(const std::string&, Storage);
template Field<float> make_field(const std::string&, Storage);

}  // namespace partita
