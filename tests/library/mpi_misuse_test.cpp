// Mistakes that could hang, or pass, on several ranks. Each rank has one box of a line.
#include <sstream>

#include "partita/mpi.hpp"
#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using testing::HasSubstr;
using Field = Kokkos::View<double****, Kokkos::LayoutLeft>;

// Its messages are too large for MPI to buffer.
constexpr int side = 150;

struct AddOne {
  Pack<Field> u;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const { u[b](i, j, k, 0) += 1; }
};

class RanksInALine : public testing::Test {
 protected:
  void SetUp() override {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1) GTEST_SKIP() << "it needs several ranks";
    for (int b = 0; b < size; ++b) {
      boxes.push_back({{2 * b, 0, 0}, {2 * b + 1, side - 1, side - 1}});
      owners.push_back(b);
    }
  }

  bool is_last() const { return rank == size - 1; }
  Halo halo() const { return {Exec(), boxes, spec, distribution(MPI_COMM_WORLD, owners)}; }

  template <class View = Field>
  static std::vector<View> field(double value, int components = 1, int length = 4) {
    const View view("u", length, side, side, components);
    Kokkos::deep_copy(view, value);
    return {view};
  }

  double ghost_of(const std::vector<Field>& views) const {
    return on_host(views[0])(is_last() ? 0 : 3, 1, 1, 0);
  }

  // A failure reaches one more rank in each fill.
  template <class Fill>
  std::string error_in_fills(const Fill& fill) const {
    try {
      for (int step = 0; step < size; ++step) fill();
    } catch (const std::exception& error) {
      return error.what();
    }
    return "no error";
  }

  int rank = 0;
  int size = 0;
  Boxes boxes;
  std::vector<int> owners;
  HaloSpec spec{{1, 0, 0}};
};

TEST_F(RanksInALine, ThatDisagreeOnAHaloAreAllToldWhatDiffers) {
  const std::string last = std::to_string(size - 1);
  const auto refusal = [&](const std::function<void()>& change, const std::string& words) {
    const auto given = std::tuple(boxes, owners, spec);
    if (is_last()) change();
    EXPECT_THAT([&] { halo(); }, throws<std::invalid_argument>(words));
    std::tie(boxes, owners, spec) = given;
  };
  refusal([&] { boxes.pop_back(); },
          "the number of boxes is " + std::to_string(size) + " on rank 0");
  refusal([&] { boxes[1].hi[1] = 3; },
          "box 1 is (2,0,0) to (3,149,149) on rank 0, but (2,0,0) to (3,3,149) on rank " + last);
  refusal([&] { owners[1] = 0; }, "the owner of box 1 is 1 on rank 0, but 0 on rank " + last);
  refusal([&] { spec.ghosts[0] = -1; }, "spec.ghosts is {1, 0, 0} on rank 0, but {-1, 0, 0}");
  refusal([&] { spec.periodic[0] = true; }, "spec.periodic is");
  refusal([&] { spec.domain = boxes[0]; }, "spec.domain is not set on rank 0");

  boxes = {boxes[rank]};
  owners = {rank};
  EXPECT_THAT([&] { halo(); }, throws<std::invalid_argument>("must give all the boxes"));
}

TEST_F(RanksInALine, AllThrowIfOneRefusesAField) {
  const Halo line = halo();
  const auto u = pack(Exec(), field(1, 1, rank == 0 ? 5 : 4));
  EXPECT_THAT(error_in_fills([&] { line.fill(u); }), HasSubstr("the View of box 0 has 5 x"));
  EXPECT_THAT([&] { line.fill(pack(Exec(), field(1))); },
              throws<std::runtime_error>("rank 0 failed"));

  const std::vector<Field> views = field(rank);
  halo().fill(pack(Exec(), views));
  EXPECT_EQ(ghost_of(views), is_last() ? rank - 1 : rank + 1);
}

struct ReadsNothing {
  Temporary<double> near;

  KOKKOS_FUNCTION void operator()(Tile /*b*/, int /*i*/, int /*j*/, int /*k*/) const {}
};

TEST_F(RanksInALine, AllThrowIfOneGathersOnAnotherPlan) {
  const Halo line = halo();
  const auto u = pack(Exec(), field(1));
  const Temporary<double> near(1, Over::grown(1, 0, 0));
  const Plan plan = is_last() ? Plan(Exec(), line.cells().boxes()) : line.cells();
  EXPECT_THAT(error_in_fills(
                  [&] { parallel_for("", plan, chain(line.gather(u, near), ReadsNothing{near})); }),
              HasSubstr("a plan of the same halo"));
}

TEST_F(RanksInALine, AllThrowIfOneFailsBeforeAnAllgather) {
  const Halo line = halo();
  EXPECT_THAT([&] { line.allgather(std::vector<int>(is_last() ? 2 : 1)); },
              throws<std::exception>("allgather"));
}

TEST_F(RanksInALine, AllThrowIfOneGivesOtherFields) {
  const auto one = pack(Exec(), field(1)), two = pack(Exec(), field(1, 2));
  const auto longs = pack(Exec(), field<Kokkos::View<long****, Kokkos::LayoutLeft>>(1));
  const auto error_if_first_fills = [&](const auto& other) {
    const Halo line = halo();
    line.fill(one);  // so that all are steady
    line.fill(other);
    return error_in_fills([&] { rank == 0 ? line.fill(other) : line.fill(one); });
  };
  EXPECT_THAT(error_if_first_fills(two), testing::ContainsRegex("disagree on the fields.*have 16"));
  EXPECT_THAT(error_if_first_fills(longs), HasSubstr("other types, components or order"));
}

TEST_F(RanksInALine, AllThrowIfAnExceptionDestroysOnesHalo) {
  const auto u = pack(Exec(), field(1));
  std::string error;
  try {
    const Halo line = halo();
    if (rank == 0) throw std::domain_error("on rank 0");
    for (int step = 0; step < size; ++step) line.fill(u);
  } catch (const std::exception& caught) {
    error = caught.what();
  }
  EXPECT_THAT(error, HasSubstr("on rank 0"));
}

TEST_F(RanksInALine, KeepTheMessagesOfTwoHalosApart) {
  const Distribution ranks = distribution(MPI_COMM_WORLD, owners);
  const std::array halos{Halo(Exec(), boxes, spec, ranks), Halo(Exec(), boxes, spec, ranks)};
  const std::array views{field(10 + rank), field(20 + rank)};
  for (const int n : {rank % 2, 1 - rank % 2}) halos[n].begin(pack(Exec(), views[n]));
  for (const int n : {rank % 2, 1 - rank % 2}) halos[n].end();
  EXPECT_EQ(ghost_of(views[0]), 10 + (is_last() ? rank - 1 : rank + 1));
  EXPECT_EQ(ghost_of(views[1]), 20 + (is_last() ? rank - 1 : rank + 1));
}

TEST_F(RanksInALine, GetOneVerdictFromCompareStep) {
  for (Box& box : boxes) box.hi[1] = box.hi[2] = 3;
  const Halo line = halo();
  const std::vector views{Field("u", 4, 4, 4, 1)};
  const auto u = pack(Exec(), views);
  const Plan own(Exec(), line.cells().boxes());
  const CompareResult result = compare_step("step", own, [&](const Plan& each) {
    line.fill(u);
    const bool is_wrong = is_last() && each.strategy() == "team-per-box";
    for (int n = 0; n <= 5 * rank + (is_wrong ? 1 : 0); ++n) parallel_for("add", each, AddOne{u});
  });
  std::ostringstream printed;
  printed << result;
  EXPECT_THAT(printed.str(), HasSubstr("skipped team-per-box: it leaves other values"));
  std::string first = printed.str();
  detail::MpiCommunicator(MPI_COMM_WORLD).broadcast(first, 0);
  EXPECT_EQ(printed.str(), first);
  EXPECT_EQ(on_host(views[0])(1, 1, 1, 0), 0);

  const auto failing = [&](const Plan& each) {
    if (is_last() && each.strategy() == "fused") throw std::domain_error("mine");
    line.fill(u);
  };
  EXPECT_THAT([&] { compare_step("step", line.cells(), failing); }, throws<std::exception>("mine"));
}

TEST(Mpi, AFailedCallIsAnException) {
  EXPECT_THROW(distribution(MPI_COMM_NULL, {}), std::invalid_argument);
  detail::MpiCommunicator ranks(MPI_COMM_WORLD);
  std::string text;
  EXPECT_THAT([&] { ranks.broadcast(text, ranks.size()); },
              throws<std::runtime_error>("MPI_Bcast failed"));
}

}  // namespace
}  // namespace partita::library_test
