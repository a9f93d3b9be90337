// A build without MPI: one rank, with nobody to talk to.
#include <cstring>
#include <stdexcept>

#include "miniapp/backend/environment.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita::ranks {

World::World() {
  if (launched_ranks() > 1)
    throw std::runtime_error(
        "this build has no MPI, so each rank would run the whole case; build with --mpi");
}

World::~World() = default;

bool built_with_mpi() { return false; }
int self() { return 0; }
int count() { return 1; }
int number_on_node() { return 0; }
int count_on_node() { return 1; }

void fail(int /*status*/, const std::function<void()>& report) { report(); }

void gather_bytes(const void* own, void* all, int bytes) { std::memcpy(all, own, bytes); }

std::vector<Words> trade_words(std::vector<Words> for_each) { return for_each; }

void join_all(double& /*value*/, const Join& /*join*/) {}

Distribution distribution(const std::vector<int>& /*owners*/, Buffers /*buffers*/) { return {}; }

void count_as_message(const std::function<void()>& call) { call(); }
double seconds_in_messages() { return 0; }
bool takes_gpu_memory() { return false; }

}  // namespace partita::ranks
