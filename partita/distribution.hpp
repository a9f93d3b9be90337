#pragma once

#include "partita/ranks/communicator.hpp"

namespace partita {

namespace detail {
class HaloState;
}
class HaloOutline;

// Where MPI finds a GPU's messages.
enum class Buffers {
  automatic,  // `device` if Open MPI says that it takes CUDA memory, and otherwise `staged`
  device,
  staged,  // through pinned memory on the host
};

// Which rank owns each box. partita::distribution, in partita/mpi.hpp, makes one. By default there
// is one rank, which owns them all.
class Distribution {
 public:
  Distribution() = default;
  Distribution(std::shared_ptr<detail::Communicator> communicator, std::vector<int> ranks,
               Buffers buffers)
      : communicator_(std::move(communicator)), ranks_(std::move(ranks)), buffers_(buffers) {}

  // Null on one rank without MPI.
  const std::shared_ptr<detail::Communicator>& communicator() const { return communicator_; }

 private:
  friend class detail::HaloState;
  friend class HaloOutline;

  std::shared_ptr<detail::Communicator> communicator_;
  std::vector<int> ranks_;
  Buffers buffers_ = Buffers::automatic;
};

// One rank of several whose others do not run, which needs no MPI. It lets you time or outline that
// rank's share of a large job. Its messages are packed and unpacked, but go nowhere.
Distribution lone_rank(int rank, int rank_count, std::vector<int> ranks);

}  // namespace partita
