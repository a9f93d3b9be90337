// An exchange as a task for each box, and the outline of those tasks.
#include "tests/library/exchanges.hpp"
#include "tests/library/gathering.hpp"

namespace partita::library_test {
namespace {

TEST(ExchangeTasks, GiveWhatAFillWouldInAnyOrder) {
  for (int seed = 600; seed < 630; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    const HaloTasks tasks(test.halo, seed % 4 < 2 ? ExchangeMemory::own : ExchangeMemory::shared);
    run_exchange(tasks.fill(test.u), seed % 2 == 1);
    parallel_for("digest", test.halo.cells(), test.digest(test.u, 2, test.out));
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(ExchangeTasks, LetAChainsTasksGatherAcrossRanks) {
  for (int seed = 630; seed < 650; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    run_exchange(HaloTasks(test.halo).beside_gather(test.u), false);
    const ChainTasks tasks("gather", test.halo.cells(), test.step(test.out),
                           GatherExchange::made_before);
    for (int b = 0; b < tasks.size(); ++b) tasks.launch(Exec(), b);
    Kokkos::fence();
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(ExchangeTasks, ShareTheirTablesOnlyWithTheSameStage) {
  const Halo halo(Exec(), chop(box_of_size({8, 8, 8}), {4, 4, 4}), {});
  const HaloTasks tasks(halo);
  const ExchangeTasks one = tasks.fill(halo.allocate<double>("u", 1));
  const ExchangeTasks other = tasks.fill(halo.allocate<float>("v", 2));
  const std::unique_ptr<Tasks> local = one.local(), unpack = one.unpack();
  EXPECT_EQ(watch([&] { other.local(local.get()); }).allocations, 0);
  EXPECT_GT(watch([&] { other.local(unpack.get()); }).allocations, 0);
}

Layout four_in_a_row() {
  Layout layout(1);
  for (const Box& box : chop(box_of_size({16, 1, 1}), {4, 1, 1})) layout.add(box, 0, {});
  return layout;
}

TEST(HaloOutline, NamesWhatEachTaskReads) {
  using testing::ElementsAre, testing::FieldsAre, testing::IsEmpty;
  const HaloOutline halo(four_in_a_row(), {}, lone_rank(0, 2, {0, 0, 0, 1}));
  const ExchangeOutline fill = halo.fill();
  EXPECT_THAT(fill.pack, ElementsAre(FieldsAre(0, ElementsAre(2), false, 1)));
  EXPECT_THAT(fill.local, ElementsAre(FieldsAre(0, ElementsAre(1), false, 1),
                                      FieldsAre(1, ElementsAre(0, 2), false, 2),
                                      FieldsAre(2, ElementsAre(1), false, 1)));
  EXPECT_THAT(fill.unpack, ElementsAre(FieldsAre(2, IsEmpty(), true, 1)));
  EXPECT_THAT(halo.beside_gather().local, IsEmpty());
  EXPECT_THAT(halo.copies(0),
              ElementsAre(FieldsAre(Box{{5, 0, 0}, {5, 0, 0}}, 1, Point{-4, 0, 0})));
}

TEST(ExchangeTasks, GiveALoneRankTheValuesThatAreSetAsReceived) {
  const Halo halo(Exec(), four_in_a_row(), {}, lone_rank(1, 2, {0, 1, 0, 0}));
  const auto u = halo.allocate<float>("u", 2);
  const ExchangeTasks fill = HaloTasks(halo).fill(u);
  fill.set_received([](const Point& cell, int c) { return 100.0 * c + double(cell[0]); });
  run_exchange(fill, false);
  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u.views()[0]);
  EXPECT_EQ(found(0, 0, 0, 0), 3);
  EXPECT_EQ(found(5, 0, 0, 1), 108);
  EXPECT_THAT([&] { HaloTasks(halo, ExchangeMemory::shared).fill(u).set_received({}); },
              throws<std::logic_error>("ExchangeMemory::own"));
  EXPECT_THAT([&] { fill.wait(Exec()); }, throws<std::logic_error>("no fill has begun"));
}

}  // namespace
}  // namespace partita::library_test
