#include "partita/distribution.hpp"

#include <stdexcept>

namespace partita {
namespace {

// The other ranks agree with it in everything.
class LoneRank : public detail::Communicator {
 public:
  LoneRank(int rank, int size) : rank_(rank), size_(size) {}

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool takes_gpu_memory() const override { return true; }

  std::shared_ptr<Communicator> duplicate() override {
    return std::make_shared<LoneRank>(rank_, size_);
  }
  void keep_largest(std::vector<double>& /*values*/) override {}
  void broadcast(std::string& /*bytes*/, int /*root*/) override {}
  void give_up(const std::string& /*cause*/) override {}

  std::unique_ptr<detail::Messages> messages(
      const std::vector<detail::MessageBuffer>& /*sent*/,
      const std::vector<detail::MessageBuffer>& /*received*/) override {
    return std::make_unique<Unsent>();
  }

 private:
  struct Unsent : detail::Messages {
    void post(const detail::Contents& /*contents*/) override {}
    void wait() override {}
  };

  int rank_;
  int size_;
};

}  // namespace

Distribution lone_rank(int rank, int rank_count, std::vector<int> ranks) {
  if (rank < 0 || rank >= rank_count)
    throw std::invalid_argument("partita::lone_rank: there is no rank " + std::to_string(rank) +
                                " among " + std::to_string(rank_count));
  return {std::make_shared<LoneRank>(rank, rank_count), std::move(ranks), Buffers::device};
}

}  // namespace partita
