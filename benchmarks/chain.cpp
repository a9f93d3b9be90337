// A step as a chain, beside a fused launch for each of its kernels.
//
//   partita-chain-benchmark BOXES STEP
//
// Checks that the two agree. Prints the median seconds of each over interleaved rounds, the median
// of their ratios, and the shape of the chain's tiles.
#include <iostream>
#include <map>

#include "benchmarks/box_rows.hpp"
#include "benchmarks/chain_fields.hpp"
#include "benchmarks/launch_seconds.hpp"
#include "partita/benchmarking.hpp"

namespace chain_steps {

template <class Step>
void measure(const std::vector<partita::Box>& boxes) {
  using partita::median_of;
  const Fields<Step> fields(boxes);
  const partita::Plan fused(Kokkos::DefaultExecutionSpace(), fields.cells);
  const partita::Plan unchained = fused.with_strategy("unchained");
  std::vector<int> tile;
  Step::step({fused, &tile}, fields.u, fields.fused);
  Step::step({unchained}, fields.u, fields.v);
  if (fields.differing_values() > 0) throw std::runtime_error("the chain's values are wrong");

  const auto time = [&](const partita::Plan& plan) {
    constexpr int launches = partita::on_gpu ? 5 : 1;  // to outweigh the fence
    return seconds_of_each([&] { Step::step({plan}, fields.u, fields.v); }, launches);
  };
  std::vector<double> one_by_one, together;
  for (int round = 0; round < 11; ++round) {
    one_by_one.push_back(time(unchained));
    together.push_back(time(fused));
  }
  std::cout << median_of(one_by_one) << ' ' << median_of(together) << ' '
            << partita::paired_speedup(one_by_one, together).median << ' '
            << partita::tile_text(tile) << '\n';
}

}  // namespace chain_steps

int main(int argc, char** argv) try {
  using namespace chain_steps;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::map<std::string, void (*)(const std::vector<partita::Box>&)> steps{
      {"gas", measure<Gas>},           {"diffusion", measure<Diffusion>},
      {"flat-gas", measure<FlatGas>},  {"wide", measure<Wide>},
      {"smoother", measure<Smoother>}, {"resistive", measure<Resistive>}};
  if (argc != 3 || steps.count(argv[2]) == 0)
    throw std::runtime_error(
        "usage: partita-chain-benchmark BOXES gas|diffusion|flat-gas|wide|smoother|resistive");
  steps.at(argv[2])(read_box_rows(argv[1]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
