#include <cstring>
#include <stdexcept>
#include <thread>

#include "miniapp/backend/environment.hpp"
#include "miniapp/backend/ranks.hpp"
#include "partita/benchmarking.hpp"
#include "partita/mpi.hpp"

namespace partita::ranks {
namespace {

enum Tag { trade_tag, failure_tag };

struct Place {
  int number = 0;
  int count = 1;
};

bool started = false;
Place in_world;
Place on_node;
double message_seconds = 0;

Place place_in(MPI_Comm group) {
  Place place;
  check_mpi(MPI_Comm_rank(group, &place.number), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(group, &place.count), "MPI_Comm_size");
  return place;
}

// Tells every rank that this one has failed, and returns those known to have, within a grace time.
std::vector<bool> failed_ranks() {
  constexpr double grace_seconds = 2;
  for (int other = 0; other < count(); ++other) {
    MPI_Request request;
    check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, other, failure_tag, MPI_COMM_WORLD, &request),
              "MPI_Isend");
    check_mpi(MPI_Request_free(&request), "MPI_Request_free");
  }
  std::vector<bool> failed(count());
  const Stopwatch waited;
  for (int heard = 0; heard < count() && waited.seconds() < grace_seconds;) {
    int arrived = 0;
    MPI_Status from;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, failure_tag, MPI_COMM_WORLD, &arrived, &from),
              "MPI_Iprobe");
    if (arrived == 0) continue;
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, from.MPI_SOURCE, failure_tag, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE),
              "MPI_Recv");
    failed[from.MPI_SOURCE] = true;
    ++heard;
  }
  return failed;
}

}  // namespace

// Started without a launcher, Open MPI would take a second and open sockets, for nothing.
World::World() {
  const int launched = launched_ranks();
  started = launched > 0;
  if (!started) return;
  int provided = 0;  // instances and task pools send from whichever thread gets there
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "MPI_Init_thread");
  if (provided < MPI_THREAD_SERIALIZED)
    throw std::runtime_error("this MPI lacks MPI_THREAD_SERIALIZED");
  in_world = place_in(MPI_COMM_WORLD);
  if (in_world.count == 1 && launched > 1) {
    check_mpi(MPI_Finalize(), "MPI_Finalize");
    throw std::runtime_error(
        "the launcher started several ranks, but this MPI does not know it, so each would run the "
        "whole case; use the mpirun of the MPI that Partita was built with, or srun --mpi=TYPE");
  }
  MPI_Comm node;
  check_mpi(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type");
  on_node = place_in(node);
  check_mpi(MPI_Comm_free(&node), "MPI_Comm_free");
}

World::~World() {
  if (started) MPI_Finalize();
}

bool built_with_mpi() { return true; }
int self() { return in_world.number; }
int count() { return in_world.count; }
int number_on_node() { return on_node.number; }
int count_on_node() { return on_node.count; }

void fail(int status, const std::function<void()>& report) {
  if (count() == 1) return report();
  const std::vector<bool> failed = failed_ranks();
  const bool speaks = std::find(failed.begin(), failed.end(), true) - failed.begin() == self();
  if (speaks) report();
  if (std::count(failed.begin(), failed.end(), false) == 0) return;
  if (!speaks) std::this_thread::sleep_for(std::chrono::seconds(10));  // the speaker ends us
  check_mpi(MPI_Abort(MPI_COMM_WORLD, status), "MPI_Abort");
}

void gather_bytes(const void* own, void* all, int bytes) {
  if (count() == 1)
    std::memcpy(all, own, bytes);
  else
    check_mpi(MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD),
              "MPI_Allgather");
}

std::vector<Words> trade_words(std::vector<Words> for_each) {
  if (count() == 1) return for_each;
  std::vector<int> sent(count());
  std::vector<int> expected(count());
  for (int other = 0; other < count(); ++other) sent[other] = mpi_count(for_each[other].size());
  check_mpi(MPI_Alltoall(sent.data(), 1, MPI_INT, expected.data(), 1, MPI_INT, MPI_COMM_WORLD),
            "MPI_Alltoall");

  std::vector<Words> received(expected.begin(), expected.end());
  std::vector<MPI_Request> requests;
  for (int other = 0; other < count(); ++other) {
    if (expected[other] > 0)
      check_mpi(MPI_Irecv(received[other].data(), expected[other], MPI_INT64_T, other, trade_tag,
                          MPI_COMM_WORLD, &requests.emplace_back()),
                "MPI_Irecv");
    if (sent[other] > 0)
      check_mpi(MPI_Isend(for_each[other].data(), sent[other], MPI_INT64_T, other, trade_tag,
                          MPI_COMM_WORLD, &requests.emplace_back()),
                "MPI_Isend");
  }
  check_mpi(MPI_Waitall(mpi_count(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
            "MPI_Waitall");
  return received;
}

void join_all(double& value, const Join& join) {
  const Stopwatch stopwatch;
  static std::vector<double> all(count());
  gather_bytes(&value, all.data(), sizeof(value));
  value = all[0];
  for (int rank = 1; rank < count(); ++rank) join(value, all[rank]);
  message_seconds += stopwatch.seconds();
}

Distribution distribution(const std::vector<int>& owners, Buffers buffers) {
  return partita::distribution(MPI_COMM_WORLD, owners, buffers);
}

void count_as_message(const std::function<void()>& call) {
  const Stopwatch stopwatch;
  call();
  if (count() > 1) message_seconds += stopwatch.seconds();
}

double seconds_in_messages() { return message_seconds; }
bool takes_gpu_memory() { return started && mpi_takes_gpu_memory(); }

}  // namespace partita::ranks
