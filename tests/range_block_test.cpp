// Kokkos chooses a RangePolicy's block, and its versions choose differently.
#include <gmock/gmock.h>

#include "miniapp/tuned/kernels.hpp"

namespace partita::test {
namespace {

struct NoteBlockSize {
  using Tiling = LineTiling<4>;

  int* threads;

  template <class Cells>
  KOKKOS_FUNCTION void operator()(const Cells& /*cells*/) const {
#ifdef PARTITA_DEVICE_PASS
    *threads = static_cast<int>(blockDim.x * blockDim.y);
#endif
  }
};

TEST(RangeBlock, ALightKernelGetsAtLeast128Threads) {
  if (!on_gpu) GTEST_SKIP() << "a host has no blocks";
  const Array<int> threads("threads", 1);
  const OnePiece<NoteBlockSize> one_cell{{{threads.data()}, {Extents{1}, 1}}, 1};
  emit_range(Space(), one_cell, [](const auto& policy, const auto& kernel) {
    Kokkos::parallel_for("block size", policy, kernel);
  });
  EXPECT_THAT(download(threads)[0], testing::AllOf(testing::Ge(128), testing::Le(256)));
}

}  // namespace
}  // namespace partita::test
