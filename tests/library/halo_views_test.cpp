// The kinds of View that a halo takes, what it launches, and what it refuses.
#include <fstream>

#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using testing::ElementsAre;

// Two boxes of 2 and 3 cells on a ring, with a ghost cell at each end.
const Boxes ring{{{0, 0, 0}, {1, 0, 0}}, {{2, 0, 0}, {4, 0, 0}}};
const HaloSpec ring_spec{{1, 0, 0}, true, {true, false, false}};

template <class T>
Kokkos::View<T*> line_of(const std::vector<T>& values) {
  return detail::copy_to(Exec(), "line", values);
}

template <class View>
auto values_of(const View& view) {
  const auto host = on_host(view);
  return std::vector(host.data(), host.data() + host.span());
}

}  // namespace

struct Tagged {
  char tag;
  short number;

  bool operator==(const Tagged& other) const { return tag == other.tag && number == other.number; }
};

TEST(HaloViews, MayHoldAnyTriviallyCopyableType) {
  const Tagged a{'a', 1}, b{'b', 2}, c{'c', 3}, d{'d', 4}, e{'e', 5};
  const std::vector tagged{line_of<Tagged>({{}, a, b, {}}), line_of<Tagged>({{}, c, d, e, {}})};
  const std::vector bytes{line_of<char>({0, 1, 2, 0}), line_of<char>({0, 3, 4, 5, 0})};
  Halo(Exec(), ring, ring_spec).fill(pack(Exec(), tagged), pack(Exec(), bytes));
  EXPECT_THAT(values_of(tagged[0]), ElementsAre(e, a, b, c));
  EXPECT_THAT(values_of(tagged[1]), ElementsAre(b, c, d, e, a));
  EXPECT_THAT(values_of(bytes[1]), ElementsAre(2, 3, 4, 5, 1));
}

// No level fills the domain, whose default must then come from both.
TEST(HaloViews, NeedArithmeticOnlyForAMean) {
  Layout leaves(1);
  leaves.add({{0, 0, 0}, {1, 0, 0}}, 0, {});
  leaves.add({{4, 0, 0}, {7, 0, 0}}, 1, {});
  const Halo halo(Exec(), leaves, ring_spec);
  const std::vector bytes{line_of<char>({0, 1, 2, 0}), line_of<char>({0, 100, 120, 10, 30, 0})};
  using Complex = Kokkos::complex<double>;
  const std::vector waves{line_of<Complex>({0, 1, 2, 0}),
                          line_of<Complex>({0, {1, 1}, {2, 5}, 3, 4, 0})};
  halo.fill(pack(Exec(), bytes), pack(Exec(), waves));
  EXPECT_THAT(values_of(bytes[0]), ElementsAre(20, 1, 2, 110));
  EXPECT_THAT(values_of(bytes[1]), ElementsAre(2, 100, 120, 10, 30, 1));
  EXPECT_EQ(values_of(waves[0])[3], Complex(1.5, 3));

  const std::vector tagged{Kokkos::View<Tagged*>("", 4), Kokkos::View<Tagged*>("", 6)};
  EXPECT_THAT([&] { halo.fill(pack(Exec(), tagged), pack(Exec(), bytes)); },
              throws<std::invalid_argument>("must be numbers"));
}

TEST(HaloViews, TheMeanOfEqualWholeNumbersIsExactHoweverTheyAreCut) {
  Layout leaves(1);
  leaves.add({{0, 0, 0}, {1, 0, 0}}, 0, {});
  leaves.add({{6, 0, 0}, {6, 0, 0}}, 1, {});
  leaves.add({{7, 0, 0}, {8, 0, 0}}, 1, {});
  leaves.set_ratios(1, {3, 1, 1});
  const Halo halo(Exec(), leaves, {{1, 0, 0}});
  for (const char n : {7, 14, 25}) {
    const std::vector lines{line_of<char>({0, 1, 1, 0}), line_of<char>({0, n, 0}),
                            line_of<char>({0, n, n, 0})};
    halo.fill(pack(Exec(), lines));
    EXPECT_THAT(values_of(lines[0]), ElementsAre(0, 1, 1, n));
  }
}

// Every extent is 4, so only the values can tell whether the indices were taken in the right order.
template <class Order>
void expect_one_array_is_filled(int blocks) {
  Boxes boxes;
  for (int b = 0; b < blocks; ++b) boxes.push_back({{2 * b, 0, 0}, {2 * b + 1, 1, 1}});
  const Kokkos::View<double*****, Order> array("array", blocks, 4, 4, 4, 4);
  const auto host = Kokkos::create_mirror_view(array);
  const auto each = [&](const auto& visit) {
    for_each_point(box_of_size({4, 4, 4}), [&](const Point& at) {
      for (int b = 0; b < blocks; ++b) {
        for (int c = 0; c < 4; ++c) {
          const auto wrapped = [](std::int64_t index, int cells) {
            return (index - 1 + cells) % cells;
          };
          const auto value = wrapped(2 * b + at[0], 2 * blocks) + 10 * wrapped(at[1], 2) +
                             100 * wrapped(at[2], 2) + 1000 * c;
          visit(host(b, c, at[2], at[1], at[0]), value,
                intersects({{1, 1, 1}, {2, 2, 2}}, {at, at}));
        }
      }
    });
  };
  each([](double& stored, auto value, bool own) { stored = own ? value : -1; });
  Kokkos::deep_copy(array, host);
  Halo(Exec(), boxes, {{1, 1, 1}, true, {true, true, true}}).fill(pack(Exec(), array));
  Kokkos::deep_copy(host, array);
  int wrong = 0;
  each([&](double& stored, auto value, bool /*own*/) { wrong += stored != value ? 1 : 0; });
  EXPECT_EQ(wrong, 0) << blocks << " blocks";
}

TEST(HaloViews, MayBeOneArrayInEitherLayout) {
  for (const int blocks : {1, 3}) {
    expect_one_array_is_filled<Kokkos::LayoutRight>(blocks);
    expect_one_array_is_filled<Kokkos::LayoutLeft>(blocks);
  }
}

TEST(HaloViews, MayBePaddedAndAnEmptyBoxNeedsNone) {
  using Strided = Kokkos::View<double**, Kokkos::LayoutStride>;
  const auto cells = line_of<double>({0, 0, 0, 9, 0, 1, 0, 9, 0, 2, 0, 9, 0, 0, 0, 9});
  const Boxes boxes{{{3, 0, 0}, {1, 0, 0}}, {{5, 0, 0}, {5, 1, 0}}};
  const Halo halo(Exec(), boxes, {{1, 1, 0}, false, {true, true, false}});
  halo.fill(pack(Exec(),
                 std::vector{Strided(), Strided(cells.data(), Kokkos::LayoutStride(3, 1, 4, 4))}));
  EXPECT_THAT(values_of(cells), ElementsAre(0, 2, 0, 9, 1, 1, 1, 9, 2, 2, 2, 9, 0, 1, 0, 9));
  EXPECT_TRUE(halo.cells().boxes()[0].empty());

  const Halo none(Exec(), Boxes(), {});
  none.fill(pack(Exec(), std::vector<Strided>()));
  EXPECT_THAT(none.outside().boxes(), testing::IsEmpty());
}

// Each row is a box and then its cells, which started at 0 if they are ghosts. The boxes leave a
// hole, and some are thinner than the ghosts.
TEST(HaloViews, HoldWhatAmrexsFillBoundaryGives) {
  using Field = Kokkos::View<double***, Kokkos::LayoutLeft>;
  std::ifstream rows("tests/data/amrex/fill_boundary.txt");
  Boxes boxes;
  std::vector<Field> views;
  std::vector<std::vector<double>> expected;
  for (Box box;
       rows >> box.lo[0] >> box.lo[1] >> box.lo[2] >> box.hi[0] >> box.hi[1] >> box.hi[2];) {
    const Box all = grown(box, 2, 3);
    const Field view("u", all.extent(0), all.extent(1), all.extent(2));
    const auto host = Kokkos::create_mirror_view(view);
    for (double& value : expected.emplace_back(all.cells())) rows >> value;
    for_each_point(box, [&](const Point& cell) {
      host.data()[offset_in(all, cell)] = expected.back()[offset_in(all, cell)];
    });
    Kokkos::deep_copy(view, host);
    boxes.push_back(box);
    views.push_back(view);
  }
  ASSERT_EQ(boxes.size(), 6U);
  Halo(Exec(), boxes, {{2, 2, 2}, true, {true, true, true}}).fill(pack(Exec(), views));
  for (std::size_t b = 0; b < boxes.size(); ++b) EXPECT_EQ(values_of(views[b]), expected[b]) << b;
}

TEST(HaloLaunches, AFillIsOneLaunchWithNoFenceOrAllocation) {
  const Halo halo(Exec(), ring, ring_spec);
  const auto u =
      pack(Exec(), std::vector{line_of<char>({0, 1, 2, 0}), line_of<char>({0, 3, 4, 5, 0})});
  const auto v =
      pack(Exec(), std::vector{Kokkos::View<Tagged*>("", 4), Kokkos::View<Tagged*>("", 5)});
  const Watched seen = watch([&] { halo.fill(v, u); });
  EXPECT_THAT(seen.launches, ElementsAre("partita::halo fill"));
  EXPECT_EQ(seen.fences, 0);
  EXPECT_EQ(seen.allocations, 0);
}

TEST(HaloMisuse, AViewThatDoesNotFitIsNamedAndNothingIsWritten) {
  const Halo halo(Exec(), ring, ring_spec);
  const std::vector good{line_of<char>({0, 1, 2, 0}), line_of<char>({0, 3, 4, 5, 0})};
  const auto refusal = [&](const std::vector<Kokkos::View<char*>>& other, const char* words) {
    EXPECT_THAT([&] { halo.fill(pack(Exec(), good), pack(Exec(), other)); },
                throws<std::invalid_argument>(words));
  };
  refusal({good[0], good[0]}, "the View of box 1 has 4 x 1 x 1 cells");
  refusal({good[0]}, "2 boxes, but the pack has 1 Views");
  EXPECT_THAT(values_of(good[0]), ElementsAre(0, 1, 2, 0));

  using Field = Kokkos::View<double****, Kokkos::LayoutLeft>;
  const auto uneven = pack(Exec(), std::vector{Field("", 4, 1, 1, 3), Field("", 5, 1, 1, 2)});
  EXPECT_THAT([&] { halo.fill(uneven); },
              throws<std::invalid_argument>("box 1 does not have the 3"));
  const auto even = pack(Exec(), std::vector{Field("", 4, 1, 1, 3), Field("", 5, 1, 1, 3)});
  EXPECT_THAT([&] { halo.fill(components(even, 2, 2)); },
              throws<std::invalid_argument>("have 3 components"));

  const Halo with_empty(Exec(), Boxes{{{1, 0, 0}, {0, 0, 0}}, ring[0]}, ring_spec);
  EXPECT_NO_THROW(with_empty.fill(
      components(pack(Exec(), std::vector{Field("", 1, 1, 1, 1), Field("", 4, 1, 1, 3)}), 1, 2)));

  EXPECT_THAT([&] { halo.end(); }, throws<std::logic_error>("no fill has begun"));
  halo.begin(even);
  EXPECT_THAT([&] { halo.fill(even); }, throws<std::logic_error>("has begun and not ended"));
  halo.end();
}

TEST(HaloMisuse, BoxesThatCannotBeExchangedAreNamed) {
  const auto refusal = [](const Boxes& boxes, const HaloSpec& spec, const char* words) {
    EXPECT_THAT([&] { Halo(Exec(), boxes, spec); }, throws<std::logic_error>(words));
  };
  const Box empty{{1, 0, 0}, {0, 0, 0}};
  refusal({empty, ring[0], ring[1], {{4, 0, 0}, {6, 0, 0}}}, {},
          "box 3, (4,0,0) to (6,0,0), overlaps box 2");
  refusal(ring, {{1, 0, 0}, true, {}, ring[0]}, "box 1, (2,0,0) to (4,0,0), leaves the domain");
  refusal(ring, {{1, 0, 0}, true, {}, empty}, "is empty");
  refusal(ring, {{1, -1, 0}}, "a width of -1");
  refusal({box_of_size({1290, 1290, 1290})}, {}, "more cells than an int can count");

  Layout ragged(1);
  ragged.add({{0, 0, 0}, {3, 0, 0}}, 0, {});
  ragged.add({{1, 0, 0}, {3, 0, 0}}, 1, {});
  const auto u = pack(Exec(), std::vector{Kokkos::View<char*>("", 6), Kokkos::View<char*>("", 5)});
  EXPECT_THAT([&] { Halo(Exec(), ragged, ring_spec).average_down(u); },
              throws<std::invalid_argument>("does not cover whole coarse cells"));
}

using FourIndices = Kokkos::View<double****, Kokkos::LayoutLeft>;

// The values of one field that benchmarks/amrex_faces.cpp lists.
std::vector<FourIndices> next_field(std::istream& listed, const Halo& halo) {
  std::vector<FourIndices> views;
  const Plan frames = halo.cells().grown(2, 1, 1);
  for (const Box& box : frames.boxes()) {
    const Point n = box.extents();
    const auto host = Kokkos::create_mirror_view(views.emplace_back("u", n[0], n[1], n[2], 1));
    for (std::size_t at = 0; at < host.size(); ++at) listed >> host.data()[at];
    Kokkos::deep_copy(views.back(), host);
  }
  return views;
}

TEST(Staggered, FillsAsAmrexDoes) {
  std::ifstream listed("tests/data/amrex/faces.txt");
  int count = 0;
  listed >> count;
  Boxes boxes(count);
  for (Box& box : boxes)
    listed >> box.lo[0] >> box.lo[1] >> box.lo[2] >> box.hi[0] >> box.hi[1] >> box.hi[2];
  const auto values_of = [](const FourIndices& view) {
    const auto host = on_host(view);
    return std::vector<double>(host.data(), host.data() + host.size());
  };
  for (int axes = 1; axes < 8; ++axes) {
    Halo halo(Exec(), boxes, {{2, 1, 1}, true, {true, false, true}});
    for (int axis = 0; axis < 3; ++axis)
      if ((axes >> axis & 1) != 0) halo = halo.faces(axis);
    const std::vector<FourIndices> u = next_field(listed, halo), filled = next_field(listed, halo);
    halo.fill(pack(Exec(), u));
    for (int b = 0; b < count; ++b)
      EXPECT_EQ(values_of(u[b]), values_of(filled[b])) << "axes " << axes << ", box " << b;
  }
  EXPECT_TRUE(listed.good());
}

}  // namespace partita::library_test
