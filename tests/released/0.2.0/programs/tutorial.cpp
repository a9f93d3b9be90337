#include <iostream>
#include <partita/partita.hpp>

using Blocks = Kokkos::View<double*****, Kokkos::LayoutRight>;  // block, component, k, j, i
constexpr int blocks = 120, side = 8, ghosts = 2, frame = side + 2 * ghosts;

void heat_by_rows(const Blocks& u) {
  using Teams = Kokkos::TeamPolicy<>;
  Kokkos::parallel_for(
      "heat", Teams(blocks * side * side, Kokkos::AUTO),
      KOKKOS_LAMBDA(const Teams::member_type& team) {
        const int b = team.league_rank() / (side * side);
        const int k = ghosts + team.league_rank() / side % side;
        const int j = ghosts + team.league_rank() % side;
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, ghosts, ghosts + side),
                             [&](int i) { u(b, 4, k, j, i) += 0.5 * u(b, 0, k, j, i); });
      });
}

void heat(const partita::Plan& plan, const Blocks& u) {
  partita::parallel_for(
      "heat", plan,
      KOKKOS_LAMBDA(int b, int i, int j, int k) { u(b, 4, k, j, i) += 0.5 * u(b, 0, k, j, i); });
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  const int last = ghosts + side - 1;
  const partita::Box own_cells{{ghosts, ghosts, ghosts}, {last, last, last}};
  const partita::Plan plan(Kokkos::DefaultExecutionSpace(), std::vector(blocks, own_cells));

  Blocks before("before", blocks, 5, frame, frame, frame),
      after("after", blocks, 5, frame, frame, frame);
  Kokkos::deep_copy(before, 1.0);
  Kokkos::deep_copy(after, 1.0);
  heat_by_rows(before);
  heat(plan, after);

  const auto one = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), before);
  const auto other = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), after);
  std::cout << (std::equal(one.data(), one.data() + one.size(), other.data()) ? "same"
                                                                              : "DIFFERENT")
            << '\n';
  std::cout << partita::compare_step("heat", plan,
                                     [&](const partita::Plan& each) { heat(each, after); });
}
