// What the library needs of MPI. partita/mpi.hpp implements it, so the library itself links no MPI.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace partita::detail {

// `rows` runs of `bytes`, `stride` apart, for or from one rank. Both are multiples of 8.
struct MessageBuffer {
  int rank;
  std::byte* data;
  std::size_t bytes;
  int rows = 1;
  std::size_t stride = 0;
  std::shared_ptr<const void> owner = {};  // of `data`, for a message that is never received
};

// What the sender and the receiver of a message must agree on.
struct Contents {
  std::uint64_t digest = 0;
  std::int64_t bytes_per_cell = 0;
};

// The same messages between neighbouring ranks, again and again. Both calls throw
// std::runtime_error if a rank has given up, or sends other contents.
class Messages {
 public:
  virtual ~Messages() = default;

  virtual void post(const Contents& contents) = 0;
  virtual void wait() = 0;
};

class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool takes_gpu_memory() const = 0;

  // Every rank makes these three calls. No message of a duplicate meets one of the original.
  virtual std::shared_ptr<Communicator> duplicate() = 0;
  virtual void keep_largest(std::vector<double>& values) = 0;
  virtual void broadcast(std::string& bytes, int root) = 0;

  // Waits until every rank has made this call. Unlike those three, it throws std::runtime_error if
  // one has given up instead.
  virtual void await_all() {}

  // They must not outlive this.
  virtual std::unique_ptr<Messages> messages(const std::vector<MessageBuffer>& sent,
                                             const std::vector<MessageBuffer>& received) = 0;

  // Tells the neighbours that no more messages will come, and why. They then give up too.
  virtual void give_up(const std::string& cause) = 0;

  // Every rank that this one may exchange messages with.
  std::set<int> neighbours;

  const std::uint64_t number = made++;  // later ones have higher numbers

 private:
  static inline std::atomic<std::uint64_t> made{0};
};

}  // namespace partita::detail
