// Lets a Halo exchange between MPI ranks. All that touches MPI is in headers, so it uses whichever
// MPI your program links.
#pragma once

#include "partita/backend/mpi_communicator.hpp"
#include "partita/distribution.hpp"
#include "partitions/space_filling_curve.hpp"

namespace partita {

// check_mpi(code, call) throws std::runtime_error unless the code is MPI_SUCCESS, and mpi_count(n)
// throws std::length_error unless n fits an int. Buffers::automatic asks mpi_takes_gpu_memory().
using detail::check_mpi, detail::mpi_count, detail::mpi_takes_gpu_memory;

// Box n belongs to rank ranks[n] of `communicator`. Every rank of it must make this call.
inline Distribution distribution(MPI_Comm communicator, std::vector<int> ranks,
                                 Buffers buffers = Buffers::automatic) {
  return {std::make_shared<detail::MpiCommunicator>(communicator), std::move(ranks), buffers};
}

// The same with the balanced_owners() of the layout's boxes.
// As a template it leaves a braced list to the call above.
template <class Mesh, class = std::enable_if_t<std::is_same_v<Mesh, Layout>>>
Distribution distribution(MPI_Comm communicator, const Mesh& layout,
                          Buffers buffers = Buffers::automatic) {
  const auto ranks = std::make_shared<detail::MpiCommunicator>(communicator);
  return {ranks, balanced_owners(layout, ranks->size()), buffers};
}

}  // namespace partita
