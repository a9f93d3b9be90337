// The MPI ranks of a run. Without MPI, or without a launcher, there is one, and all of this is
// free. Unless it says otherwise, every rank must make each call, in the same order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "partita/distribution.hpp"

namespace partita::ranks {

// MPI runs while this exists, if a launcher started the process. Throws std::runtime_error if that
// was one of several, and the build has no MPI or one that does not know that launcher.
class World {
 public:
  World();
  ~World();  // NOLINT(performance-trivially-destructible): only without MPI
  World(const World&) = delete;
  World& operator=(const World&) = delete;
};

// These five are local.
bool built_with_mpi();
int self();
int count();
int number_on_node();
int count_on_node();

// Called by a rank that cannot go on, whether or not the others can. One such rank calls `report`.
// Returns only if all have failed; otherwise it ends them with `status`.
void fail(int status, const std::function<void()>& report);

// `all` has room for `bytes` from each rank.
void gather_bytes(const void* own, void* all, int bytes);

// Sends each rank its words, and returns the words from each.
using Words = std::vector<std::int64_t>;
std::vector<Words> trade_words(std::vector<Words> for_each);

template <class T>
std::vector<T> gather(const T& own) {
  std::vector<T> all(count());
  gather_bytes(&own, all.data(), sizeof(T));
  return all;
}

template <class T>
T sum(const T& own) {
  const std::vector<T> all = gather(own);
  return std::accumulate(all.begin(), all.end(), T{});
}

template <class T>
T largest(const T& own) {
  const std::vector<T> all = gather(own);
  return *std::max_element(all.begin(), all.end());
}

inline void barrier() { gather(0); }

template <class T>
std::vector<std::vector<T>> trade(const std::vector<std::vector<T>>& for_each) {
  static_assert(sizeof(T) % sizeof(Words::value_type) == 0);
  constexpr std::size_t words_each = sizeof(T) / sizeof(Words::value_type);
  std::vector<Words> sent;
  for (const std::vector<T>& values : for_each)
    std::copy_n(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T),
                reinterpret_cast<char*>(sent.emplace_back(values.size() * words_each).data()));
  std::vector<std::vector<T>> received;
  for (const Words& words : trade_words(std::move(sent)))
    std::copy_n(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(words[0]),
                reinterpret_cast<char*>(received.emplace_back(words.size() / words_each).data()));
  return received;
}

// Joins all ranks' values in their order, so that each gets the same. It counts as a message.
using Join = std::function<void(double& value, double other)>;
void join_all(double& value, const Join& join);

// For a halo whose boxes these ranks own.
Distribution distribution(const std::vector<int>& owners, Buffers buffers);

// These three are local.
void count_as_message(const std::function<void()>& call);
double seconds_in_messages();  // so far
bool takes_gpu_memory();

}  // namespace partita::ranks
