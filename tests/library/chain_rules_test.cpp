// What a chain promises, and what it refuses.
#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using RealView = Kokkos::View<double***, Kokkos::LayoutLeft>;
using Reals = Pack<RealView>;

struct Colour {
  char shade[3];
};

struct Square {
  Reals u;
  Temporary<double> own, also_captured = own;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    own[b](i, j, k) = u[b](i, j, k) * u[b](i, j, k);
  }
};

struct Difference {
  Temporary<double> square;
  OutputPack<RealView> out;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    out[b](i, j, k) = square[b](i + 1, j + 1, k + 1) - square[b](i - 1, j - 1, k - 1);
  }
};

// Two temporaries of other types at once.
struct Encode {
  Reals u;
  Temporary<Colour> colour;
  Temporary<float> half;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    const int whole = static_cast<int>(u[b](i, j, k));
    for (int c = 0; c < 2; ++c) colour[b](i, j, k, c) = {{1, static_cast<char>(whole + c), 2}};
    half[b](i, j, k) = static_cast<float>(whole) / 2;
  }
};

struct Decode {
  Temporary<Colour> colour;
  Temporary<float> half;
  Temporary<double> square;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    square[b](i, j, k) =
        (colour[b](i, j, k, 1).shade[1] - colour[b](i, j, k, 0).shade[0]) * 2.0 * half[b](i, j, k);
  }
};

struct SetToSumOfIndices {
  Reals u;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const { u[b](i, j, k) = i + j + k; }
};

class Chains : public testing::Test {
 protected:
  static constexpr int side = 30;

  Chains() { start(); }

  void start() const { parallel_for("start", plan.grown(1), SetToSumOfIndices{u}); }

  auto step(const Reals& to) const {
    return chain(compute(square, Square{u, square}), Difference{square, to.as_output()});
  }

  // (n + 3)^2 - (n - 3)^2
  static void expect_differences(const RealView& view) {
    const auto found = on_host(view);
    int wrong = 0;
    for_each_point(cells(), [&](const Point& at) {
      wrong += found(at[0], at[1], at[2]) == 12.0 * (at[0] + at[1] + at[2]) ? 0 : 1;
    });
    EXPECT_EQ(wrong, 0);
  }

  template <class Chain>
  auto launching(const Chain& wrong) const {
    return [this, wrong] { parallel_for("my step", plan, wrong); };
  }

  static Box cells() { return {{1, 1, 1}, {side, side, side}}; }

  Plan plan{Exec(), {cells()}};
  RealView in{"u", side + 2, side + 2, side + 2}, out{"v", side + 2, side + 2, side + 2};
  Reals u = pack(Exec(), std::vector{in}), v = pack(Exec(), std::vector{out});
  Temporary<double> square{"square", 1, Over::grown(1)};
};

TEST_F(Chains, AreOneLaunchThatNeitherAllocatesNorFences) {
  parallel_for("step", plan, step(v));
  const Watched seen = watch([&] { parallel_for("step", plan, step(v)); });
  EXPECT_THAT(seen.launches, testing::ElementsAre("step"));
  EXPECT_EQ(seen.allocations + seen.fences, 0);
  expect_differences(out);
}

TEST_F(Chains, UnchainedIsALaunchForEachKernel) {
  const Plan unchained = plan.with_strategy("unchained");
  parallel_for("step", unchained, step(v));
  const Watched seen = watch([&] { parallel_for("step", unchained, step(v)); });
  EXPECT_THAT(seen.launches, testing::ElementsAre("step", "step"));
  EXPECT_EQ(seen.allocations + seen.fences, 0);
  expect_differences(out);
}

TEST_F(Chains, AreSplitIfAnotherPackHasTheSameMemory) {
  parallel_for("step", plan, step(pack(Exec(), std::vector{in})));
  expect_differences(in);
}

#ifndef PARTITA_GPU
TEST_F(Chains, RefuseToUpdateInPlaceWhatTheyReadThroughThis) {
  const Temporary<double> own = square;
  const auto through_this = compute(own, [this, own](Tile b, int i, int j, int k) {
    own[b](i, j, k) = u[b](i, j, k) * u[b](i, j, k);
  });
  EXPECT_THAT(launching(chain(through_this, Difference{own, u.as_output()})),
              throws<std::invalid_argument>("reads 'u', which the last kernel writes"));
  parallel_for("step", plan, chain(through_this, Difference{own, v.as_output()}));
  expect_differences(out);
}
#endif

TEST_F(Chains, HoldValuesOfAnyTypeEvenAcrossASplit) {
  const Temporary<Colour> colour(2, Over::grown(1));
  const Temporary<float> half(1, Over::grown(1));
  for (const bool in_place : {false, true}) {
    parallel_for("step", plan,
                 chain(compute(colour, half, Encode{u, colour, half}),
                       compute(square, Decode{colour, half, square}),
                       Difference{square, (in_place ? u : v).as_output()})
                     .with_shape({{7, 9, 11}}));
    expect_differences(in_place ? in : out);
  }
}

TEST_F(Chains, ThatDoNotFitRunUnchained) {
  const Temporary<double> wide(4000, Over::grown(1));
  const Plan small(Exec(), {{{1, 1, 1}, {8, 8, 8}}});
  const auto heavy = chain(compute(wide, Square{u, wide}), Difference{wide, v.as_output()});
  EXPECT_THAT(watch([&] { parallel_for("step", small, heavy); }).launches,
              testing::IsSupersetOf({"step", "step"}));
  EXPECT_EQ(on_host(out)(8, 1, 2), 12 * 11);
  EXPECT_THAT(launching(heavy.with_shape({{30, 30, 30}})),
              throws<std::invalid_argument>("do not fit"));
}

TEST_F(Chains, AreComparedWithALaunchForEachKernel) {
  std::ostringstream text;
  text << compare("step", plan, step(u));
  EXPECT_THAT(text.str(), testing::HasSubstr("split after kernel 1"));
  EXPECT_EQ(on_host(in)(3, 4, 5), 12);  // as it was
  text << compare("step", plan, step(v).with_shape({{10, 6, 15}, 0, 2}));
  EXPECT_THAT(text.str(),
              testing::AllOf(testing::HasSubstr("\n  unchained "),
                             testing::HasSubstr("tile=10x6x15"), testing::HasSubstr("slab=2")));
}

TEST_F(Chains, ErrorsNameTheKernelAndTheTemporary) {
  const auto refused = [](const char* words) { return throws<std::invalid_argument>(words); };
  const Temporary<double> other("other", 1, Over::grown(1)), narrow("narrow", 1, Over::faces(1));
  const Difference last{square, v.as_output()};
  const auto first = compute(square, Square{u, square});
  EXPECT_THAT(
      launching(
          chain(compute(square, Square{u, square, other}), compute(other, Square{u, other}), last)),
      refused("kernel 1 of 'my step' captures the temporary 'other', which no earlier kernel"));
  EXPECT_THAT(launching(chain(first, Difference{other, v.as_output()})),
              refused("kernel 2 of 'my step' captures the temporary 'other'"));
  EXPECT_THAT(launching(chain(first, first, last)),
              refused("kernel 2 of 'my step' computes the temporary 'square' a second time"));
  EXPECT_THAT(launching(chain(compute(square, Square{u, other}), last)),
              refused("kernel 1 of 'my step' does not capture the temporary 'square'"));
  EXPECT_THAT(
      launching(chain(compute(narrow, Square{u, narrow}),
                      compute(square, Square{u, square, narrow}), last)),
      refused("kernel 2 of 'my step' has more indices along i than the temporary 'narrow'"));
  EXPECT_THAT(launching(chain(compute(square, last), last)),
              refused("kernel 1 of 'my step' captures an output"));
  EXPECT_THAT(launching(chain(compute(other, Square{u, other}), first, last)),
              refused("kernel 1 of 'my step' computes what no later kernel captures"));
  EXPECT_THAT(launching(step(v).with_shape({{}, 0, 65})), refused("its slab is at most 64"));
  EXPECT_THAT([] { Over::grown(-1); }, refused("not -1"));
  EXPECT_THAT([] { Over::faces(3); }, refused("not 3"));
  EXPECT_THAT([] { Temporary<int>(0, Over::cells()); }, refused("at least one component"));
}

// As a code's own helper would be, for one array of all boxes.
template <class From, class To>
KOKKOS_FUNCTION void rise_along_k(int m, int n, int k, int j, int i, const From& from,
                                  const To& to) {
  to(m, n, k, j, i) = from(m, n, k + 1, j, i) - from(m, n, k, j, i);
}

void find_rises(const Plan& plan, const Kokkos::View<double*****, Kokkos::LayoutRight>& array) {
  const Temporary<double> cubes(2, Over::faces(2)), rises(2, Over::cells());
  const auto out = pack(Exec(), array).as_output();
  parallel_for(
      "rises", plan,
      chain(compute(cubes, each_component(
                               2,
                               KOKKOS_LAMBDA(Tile b, int i, int j, int k, int c) {
                                 cubes[b](i, j, k, c) = k * (1000 * b + 100 * c + 10 * j + i);
                               })),
            compute(rises, each_component(
                               2,
                               KOKKOS_LAMBDA(Tile b, int i, int j, int k, int c) {
                                 rise_along_k(b, c, k, j, i, cubes.as_bckji(b), rises.as_bckji(b));
                               })),
            each_component(
                2, KOKKOS_LAMBDA(Tile b, int i, int j, int k, int c) {
                  out[b](c, k, j, i) = rises.as_ckji(b)(c, k, j, i);
                })));
}

TEST(Chain, AHelperIndexesATemporaryAsItDoesItsArrays) {
  const Kokkos::View<double*****, Kokkos::LayoutRight> array("rises", 2, 2, 3, 4, 5);
  find_rises(Plan(Exec(), Boxes(2, box_of_size({5, 4, 3}))), array);
  const auto found = on_host(array);
  for_each_point(box_of_size({5, 4, 3}), [&](const Point& at) {
    const auto [i, j, k] = at;
    EXPECT_EQ(found(0, 1, k, j, i), 100 + 10 * j + i);
    EXPECT_EQ(found(1, 0, k, j, i), 1000 + 10 * j + i);
  });
}

}  // namespace
}  // namespace partita::library_test
