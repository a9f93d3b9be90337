// What a halo needs of MPI. partita/mpi.hpp implements it, so the library itself links no MPI.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace partita::detail {

// `rows` runs of `bytes`, `stride` apart, for or from one rank. Both are multiples of 8.
struct MessageBuffer {
  int rank;
  std::byte* data;
  std::size_t bytes;
  int rows = 1;
  std::size_t stride = 0;
};

// The same messages between neighbouring ranks, again and again.
class Messages {
 public:
  virtual ~Messages() = default;

  virtual void post() = 0;
  virtual void wait() = 0;
};

class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool takes_gpu_memory() const = 0;

  // They must not outlive this.
  virtual std::unique_ptr<Messages> messages(const std::vector<MessageBuffer>& sent,
                                             const std::vector<MessageBuffer>& received) const = 0;
};

}  // namespace partita::detail
