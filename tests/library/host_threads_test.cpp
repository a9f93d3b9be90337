#include <atomic>
#include <thread>

#include "tests/library/support.hpp"

namespace partita::library_test {

struct AddForEachCell {
  long amount;

  KOKKOS_FUNCTION void operator()(int, int, int, int, long& sum) const { sum += amount; }
};

TEST(HostThreads, ThatShareAPlanAndAHaloGetRightResultsOrExceptions) {
  using Line = Kokkos::View<double*>;
  const Halo halo(Exec(), {{{0, 0, 0}, {3, 0, 0}}, {{4, 0, 0}, {7, 0, 0}}}, {{1, 0, 0}});
  const Plan plan(Exec(), Boxes(50, box_of_size({4, 4, 4})), "separate/range");
  std::array<std::vector<Line>, 2> views;
  std::array<Pack<Line>, 2> packs;
  for (const int thread : {0, 1}) {
    views[thread] = {Line("u", 6), Line("u", 6)};
    Kokkos::deep_copy(views[thread][1], thread + 1);
    packs[thread] = pack(Exec(), views[thread]);
  }

  constexpr int turns = 200;
  std::atomic<int> right = 0;
  std::atomic<int> refused = 0;
  const auto work = [&](int thread) {
    for (int turn = 0; turn < turns; ++turn) {
      halo.fill(packs[thread]);
      try {
        long sum = 0;
        parallel_reduce("sum", plan, AddForEachCell{thread + 1}, sum);
        right += sum == (thread + 1) * 50 * 64 ? 1 : 0;
      } catch (const std::runtime_error&) {
        ++refused;  // Kokkos 3.4's OpenMP reduces only on the thread that started it
      }
    }
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  EXPECT_EQ(right + refused, 2 * turns);
  EXPECT_GE(right, turns);
  for (const int thread : {0, 1}) EXPECT_EQ(on_host(views[thread][0])(5), thread + 1);
}

}  // namespace partita::library_test
