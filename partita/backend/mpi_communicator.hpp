// The library's use of MPI.
//
// A message's tag comes from the digest that describes its fields, and from its place in the
// sequence between its two ranks. So it lands only in the buffer that was made for it, and a rank
// that sends other fields is found out at no cost. Tag 0 is the notice that a rank has given up.
#pragma once

#include <mpi.h>

#include <iostream>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "partita/ranks/communicator.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace partita::detail {

inline void check_mpi(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  if (MPI_Error_string(code, text, &length) != MPI_SUCCESS) length = 0;
  throw std::runtime_error(std::string("partita: ") + call + " failed with code " +
                           std::to_string(code) + ": " + std::string(text, length));
}

// A halo may outlive MPI_Finalize.
inline bool mpi_is_running() {
  int started = 0;
  int finalized = 0;
  check_mpi(MPI_Initialized(&started), "MPI_Initialized");
  check_mpi(MPI_Finalized(&finalized), "MPI_Finalized");
  return started != 0 && finalized == 0;
}

// For a destructor, or for the way out of another error.
template <class Work>
void clean_up_mpi(const Work& work) noexcept {
  try {
    if (mpi_is_running()) work();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}

inline int mpi_count(std::size_t count) {
  if (count > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw std::length_error("a message between ranks has more than 2^31 words; use more ranks");
  return static_cast<int>(count);
}

// Open MPI has one way to ask, and MPICH and Cray's another.
inline bool mpi_takes_gpu_memory() {
  int takes = 0;
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  takes = MPIX_Query_rocm_support();
#elif defined(MPIX_GPU_SUPPORT_HIP)
  if (MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &takes) != MPI_SUCCESS) return false;
#endif
#elif defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  takes = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  if (MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &takes) != MPI_SUCCESS) return false;
#endif
  return takes == 1;
}

// A rank that has given up receives nothing more, so MPI may never be done with what it is sent.
inline void abandon_send(MPI_Request& request, std::shared_ptr<const void> buffer) {
  static std::mutex mutex;
  static auto& kept = *new std::vector<std::shared_ptr<const void>>;
  const std::lock_guard lock(mutex);
  kept.push_back(std::move(buffer));
  check_mpi(MPI_Request_free(&request), "MPI_Request_free");
}

// It sends on a duplicate, so that no message meets one of the user's.
class MpiCommunicator : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm given) {
    if (!mpi_is_running() || given == MPI_COMM_NULL)
      throw std::invalid_argument(
          "partita::distribution needs a communicator, between MPI_Init and MPI_Finalize");
    check_mpi(MPI_Comm_dup(given, &own_), "MPI_Comm_dup");
    check_mpi(MPI_Comm_set_errhandler(own_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check_mpi(MPI_Comm_rank(own_, &rank_), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(own_, &size_), "MPI_Comm_size");
    int* largest = nullptr;
    int found = 0;
    check_mpi(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest, &found), "MPI_Comm_get_attr");
    if (found != 0) largest_tag_ = *largest;
  }
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;

  // After a failure the duplicate is not freed, or a later one might receive its stray messages.
  ~MpiCommunicator() override {
    if (failure_.empty()) clean_up_mpi([&] { check_mpi(MPI_Comm_free(&own_), "MPI_Comm_free"); });
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  bool takes_gpu_memory() const override { return mpi_takes_gpu_memory(); }

  std::shared_ptr<Communicator> duplicate() override {
    const std::lock_guard one_thread(duplicating_);
    return std::make_shared<MpiCommunicator>(own_);
  }

  void keep_largest(std::vector<double>& values) override {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), mpi_count(values.size()), MPI_DOUBLE,
                            MPI_MAX, own_),
              "MPI_Allreduce");
  }

  void broadcast(std::string& bytes, int root) override {
    std::uint64_t size = bytes.size();
    check_mpi(MPI_Bcast(&size, 1, MPI_UINT64_T, root, own_), "MPI_Bcast");
    bytes.resize(size);
    check_mpi(MPI_Bcast(bytes.data(), mpi_count(size), MPI_BYTE, root, own_), "MPI_Bcast");
  }

  // MPI cannot cancel a barrier, so if another rank has given up, this throws and leaves it open.
  void await_all() override {
    require_no_failure();
    MPI_Request barrier = MPI_REQUEST_NULL;
    check_mpi(MPI_Ibarrier(own_, &barrier), "MPI_Ibarrier");
    for (int done = 0; done == 0;) {
      check_mpi(MPI_Test(&barrier, &done, MPI_STATUS_IGNORE), "MPI_Test");
      receive_any_notice();
      for (const auto& [other, link] : links_)
        if (link.notice && link.notice->barriers <= barriers_) give_up(link.notice->cause);
      require_no_failure();
    }
    ++barriers_;
  }

  std::unique_ptr<Messages> messages(const std::vector<MessageBuffer>& sent,
                                     const std::vector<MessageBuffer>& received) override;

  void give_up(const std::string& cause) override {
    if (!failure_.empty()) return;
    failure_ = cause;
    clean_up_mpi([&] {
      // The next rank is told too, so that the word reaches all which await each other.
      if (size_ > 1) neighbours.insert((rank_ + 1) % size_);
      for (const int other : neighbours) {
        const Link& link = links_[other];
        const auto notice = std::make_shared<const std::string>(
            std::to_string(link.sent) + ' ' + std::to_string(link.received) + ' ' +
            std::to_string(barriers_) + ' ' + cause);
        MPI_Request request = MPI_REQUEST_NULL;
        check_mpi(MPI_Isend(notice->data(), mpi_count(notice->size()), MPI_CHAR, other, notice_tag,
                            own_, &request),
                  "MPI_Isend");
        abandon_send(request, notice);
      }
    });
  }

 private:
  class Round;
  static constexpr int notice_tag = 0;

  // A rank's last word: why it gave up, and how many messages had passed each way. Those still
  // arrive, so a neighbour that is a fill behind finishes that fill.
  struct Notice {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::uint64_t barriers = 0;
    std::string cause;
  };

  // The messages between this rank and one other.
  struct Link {
    std::uint64_t sent = 0;
    std::uint64_t awaited = 0;
    std::uint64_t received = 0;
    std::optional<Notice> notice;
  };

  int tag_of(const Contents& contents, std::uint64_t place) const {
    return 1 + static_cast<int>((contents.digest % largest_tag_ + place) % largest_tag_);
  }

  void require_no_failure() const {
    if (!failure_.empty()) throw std::runtime_error("partita::Halo: " + failure_);
  }

  // Whether a message that nobody has asked for is waiting.
  bool probe(int source, int tag, MPI_Status& status) const {
    int arrived = 0;
    check_mpi(MPI_Iprobe(source, tag, own_, &arrived, &status), "MPI_Iprobe");
    return arrived != 0;
  }

  static int bytes_of(const MPI_Status& status) {
    int bytes = 0;
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &bytes), "MPI_Get_count");
    return bytes;
  }

  void receive_any_notice() {
    MPI_Status status;
    if (!probe(MPI_ANY_SOURCE, notice_tag, status)) return;
    std::string text(bytes_of(status), ' ');
    check_mpi(MPI_Recv(text.data(), mpi_count(text.size()), MPI_CHAR, status.MPI_SOURCE, notice_tag,
                       own_, MPI_STATUS_IGNORE),
              "MPI_Recv");
    Notice& notice = links_[status.MPI_SOURCE].notice.emplace(Notice{});
    std::istringstream words(text);
    std::getline(words >> notice.sent >> notice.received >> notice.barriers >> std::ws,
                 notice.cause, '\0');
  }

  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int largest_tag_ = 32767;  // the least that the standard allows
  std::map<int, Link> links_;
  std::uint64_t barriers_ = 0;
  std::string failure_;
  std::mutex duplicating_;
};

class MpiCommunicator::Round : public Messages {
 public:
  Round(MpiCommunicator& ranks, const std::vector<MessageBuffer>& sent,
        const std::vector<MessageBuffer>& received)
      : ranks_(ranks), receives_(received.size()) {
    for (const MessageBuffer& buffer : received) add(buffer);
    for (const MessageBuffer& buffer : sent) add(buffer);
    requests_.assign(parcels_.size(), MPI_REQUEST_NULL);
  }
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  ~Round() override {
    clean_up_mpi([&] { complete(); });  // the buffers are freed next
    clean_up_mpi([&] {
      abandon();
      for (Parcel& parcel : parcels_) check_mpi(MPI_Type_free(&parcel.type), "MPI_Type_free");
    });
  }

  void post(const Contents& contents) override {
    ranks_.require_no_failure();
    if (!mpi_is_running()) throw std::logic_error("partita::Halo: MPI has been finalized");
    contents_ = contents;
    for (std::size_t n = 0; n < parcels_.size(); ++n) {
      auto& [buffer, type, link, place] = parcels_[n];
      place = n < receives_ ? link->awaited++ : link->sent++;
      const int tag = ranks_.tag_of(contents, place);
      if (n < receives_)
        check_mpi(MPI_Irecv(buffer.data, 1, type, buffer.rank, tag, ranks_.own_, &requests_[n]),
                  "MPI_Irecv");
      else
        check_mpi(MPI_Isend(buffer.data, 1, type, buffer.rank, tag, ranks_.own_, &requests_[n]),
                  "MPI_Isend");
    }
  }

  void wait() override {
    complete();
    abandon();
    ranks_.require_no_failure();
    for (std::size_t n = 0; n < receives_; ++n) parcels_[n].link->received = parcels_[n].place + 1;
  }

 private:
  struct Parcel {
    MessageBuffer buffer;
    MPI_Datatype type;
    Link* link;
    std::uint64_t place;  // in the sequence
  };

  void add(const MessageBuffer& buffer) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    check_mpi(MPI_Type_create_hvector(buffer.rows, mpi_count(buffer.bytes / 8),
                                      static_cast<MPI_Aint>(buffer.stride), MPI_UINT64_T, &type),
              "MPI_Type_create_hvector");
    check_mpi(MPI_Type_commit(&type), "MPI_Type_commit");
    parcels_.push_back({buffer, type, &ranks_.links_[buffer.rank], 0});
  }

  // Returns when all messages are done, or this rank has given up.
  void complete() {
    for (std::size_t n = 0; n < requests_.size(); ++n) {
      while (ranks_.failure_.empty() && !is_done(n)) {
        ranks_.receive_any_notice();
        for (std::size_t open = n; open < requests_.size(); ++open) give_up_if_in_vain(open);
      }
    }
  }

  void give_up_if_in_vain(std::size_t n) {
    if (requests_[n] == MPI_REQUEST_NULL) return;
    const std::optional<Notice>& notice = parcels_[n].link->notice;
    if (notice && parcels_[n].place >= (n < receives_ ? notice->sent : notice->received))
      ranks_.give_up(notice->cause);
    else if (n < receives_)
      give_up_on_other_contents(n);
  }

  bool is_done(std::size_t n) {
    int done = 0;
    check_mpi(MPI_Test(&requests_[n], &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  }

  // Returns false if its message had already begun to arrive. Either way the request has ended.
  bool cancel_receive(std::size_t n) {
    MPI_Status status;
    int cancelled = 0;
    check_mpi(MPI_Cancel(&requests_[n]), "MPI_Cancel");
    check_mpi(MPI_Wait(&requests_[n], &status), "MPI_Wait");
    check_mpi(MPI_Test_cancelled(&status, &cancelled), "MPI_Test_cancelled");
    return cancelled != 0;
  }

  // Messages between two ranks keep their order. So if a later one is here, the awaited one has
  // begun to arrive, or else was never sent.
  void give_up_on_other_contents(std::size_t n) {
    const MessageBuffer& buffer = parcels_[n].buffer;
    MPI_Status other;
    if (!ranks_.probe(buffer.rank, MPI_ANY_TAG, other) || other.MPI_TAG == notice_tag ||
        !cancel_receive(n))
      return;
    const std::int64_t expected = contents_.bytes_per_cell;
    const auto bytes = static_cast<std::int64_t>(buffer.rows * buffer.bytes);
    const std::int64_t sent = expected * bytes_of(other) / std::max<std::int64_t>(bytes, 1);
    ranks_.give_up("the ranks disagree on the fields: those of rank " +
                   std::to_string(ranks_.rank_) + " have " + std::to_string(expected) +
                   " bytes for each cell, and those of rank " + std::to_string(buffer.rank) +
                   (sent != expected ? " have " + std::to_string(sent)
                                     : " have as many, but in other types, components or order") +
                   "; every rank must make the same calls with the same fields");
  }

  void abandon() {
    for (std::size_t n = 0; n < requests_.size(); ++n) {
      if (requests_[n] == MPI_REQUEST_NULL) continue;
      if (n < receives_)
        cancel_receive(n);
      else
        abandon_send(requests_[n], parcels_[n].buffer.owner);
    }
  }

  MpiCommunicator& ranks_;
  std::size_t receives_;  // which come first
  std::vector<Parcel> parcels_;
  std::vector<MPI_Request> requests_;
  Contents contents_;
};

inline std::unique_ptr<Messages> MpiCommunicator::messages(
    const std::vector<MessageBuffer>& sent, const std::vector<MessageBuffer>& received) {
  return std::make_unique<Round>(*this, sent, received);
}

}  // namespace partita::detail
