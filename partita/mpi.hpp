// Lets a Halo exchange between MPI ranks. It is all in this header, so it uses whichever MPI your
// program links. Errors go to the communicator's own handler.
#pragma once

#include <mpi.h>

#include <limits>
#include <stdexcept>

#include "partita/distribution.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace partita {

namespace detail {

// A halo may outlive MPI_Finalize, after which nothing can be freed.
inline bool mpi_is_running() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized == 0;
}

inline int mpi_count(std::size_t count) {
  if (count > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw std::length_error("a message between ranks has more than 2^31 words; use more ranks");
  return static_cast<int>(count);
}

class MpiMessages : public Messages {
 public:
  MpiMessages(MPI_Comm communicator, const std::vector<MessageBuffer>& sent,
              const std::vector<MessageBuffer>& received) {
    constexpr int tag = 0;
    for (const MessageBuffer& buffer : received)
      MPI_Recv_init(buffer.data, 1, type_of(buffer), buffer.rank, tag, communicator,
                    &requests_.emplace_back());
    for (const MessageBuffer& buffer : sent)
      MPI_Send_init(buffer.data, 1, type_of(buffer), buffer.rank, tag, communicator,
                    &requests_.emplace_back());
  }
  MpiMessages(const MpiMessages&) = delete;
  MpiMessages& operator=(const MpiMessages&) = delete;

  ~MpiMessages() override {
    if (!mpi_is_running()) return;
    MpiMessages::wait();  // the buffers are freed next
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
    for (MPI_Datatype& type : types_) MPI_Type_free(&type);
  }

  void post() override {
    if (!requests_.empty()) MPI_Startall(static_cast<int>(requests_.size()), requests_.data());
  }

  void wait() override {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  MPI_Datatype type_of(const MessageBuffer& buffer) {
    MPI_Datatype& type = types_.emplace_back();
    MPI_Type_create_hvector(buffer.rows, mpi_count(buffer.bytes / 8),
                            static_cast<MPI_Aint>(buffer.stride), MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    return type;
  }

  std::vector<MPI_Datatype> types_;
  std::vector<MPI_Request> requests_;
};

// It sends on a duplicate, so that no message meets one of the user's.
class MpiCommunicator : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm given) {
    MPI_Comm_dup(given, &own_);
    MPI_Comm_rank(own_, &rank_);
    MPI_Comm_size(own_, &size_);
  }
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;

  ~MpiCommunicator() override {
    if (mpi_is_running()) MPI_Comm_free(&own_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  // Open MPI has one way to ask, and MPICH and Cray's another.
  bool takes_gpu_memory() const override {
    int takes = 0;
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
    takes = MPIX_Query_rocm_support();
#elif defined(MPIX_GPU_SUPPORT_HIP)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &takes);
#endif
#elif defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    takes = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &takes);
#endif
    return takes == 1;
  }

  std::unique_ptr<Messages> messages(const std::vector<MessageBuffer>& sent,
                                     const std::vector<MessageBuffer>& received) const override {
    return std::make_unique<MpiMessages>(own_, sent, received);
  }

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace detail

// Box n belongs to rank ranks[n] of `communicator`. Every rank of it must make this call.
inline Distribution distribution(MPI_Comm communicator, std::vector<int> ranks,
                                 Buffers buffers = Buffers::automatic) {
  return {std::make_shared<detail::MpiCommunicator>(communicator), std::move(ranks), buffers};
}

}  // namespace partita
