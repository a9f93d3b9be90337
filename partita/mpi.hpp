// Lets a Halo exchange between MPI ranks. All that touches MPI is in headers, so it uses whichever
// MPI your program links.
#pragma once

#include "partita/backend/mpi_communicator.hpp"
#include "partita/distribution.hpp"

namespace partita {

// Box n belongs to rank ranks[n] of `communicator`. Every rank of it must make this call.
inline Distribution distribution(MPI_Comm communicator, std::vector<int> ranks,
                                 Buffers buffers = Buffers::automatic) {
  return {std::make_shared<detail::MpiCommunicator>(communicator), std::move(ranks), buffers};
}

}  // namespace partita
