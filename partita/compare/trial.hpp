// Runs what `compare` is given, on all its ranks together, and looks after its data.
#pragma once

#include <functional>

#include "partita/compare/saved_packs.hpp"
#include "partita/ranks/communicator.hpp"

namespace partita::detail {

class Trial : private Observer {
 public:
  using Work = std::function<void()>;

  // Without `ranks`, they are those of the halos that the first run uses.
  Trial(Work reset, std::shared_ptr<Communicator> ranks);

  // Finds what `launch` touches, and takes the values that it leaves as the right ones.
  void take_as_oracle(const Work& launch);

  // Runs it once from the first values. Names a View that it leaves different, or is empty.
  std::string difference_after(const Work& launch);

  // What was checked against `oracle`, as a sentence.
  std::string account(const std::string& oracle);

  bool saw_temporaries() const { return saw_temporaries_; }

  // Puts the packs back, and then resets.
  void restore() const;

  // Every rank makes these calls. They throw on all ranks if the work throws on any, give the
  // largest value of all ranks, and give the first rank's text that is not empty.
  void together(const Work& work);
  double largest(double own) const;
  std::string first_text(const std::string& own) const;
  bool has_other_ranks() const { return ranks_ && ranks_->size() > 1; }

 private:
  void found_pack(const SharedPack& pack, PackUse /*use*/) override { packs_.add(pack); }
  void found_temporary(AnyTemporary& /*copy*/) override { saw_temporaries_ = true; }
  void found_ranks(const std::shared_ptr<Communicator>& communicator) override;
  void found_gather(const std::vector<SharedPack>& gathered, const Work& fill) override;

  // Strategies differ in which ghost cells a gather fills, so a check first fills them all.
  void launch_for_check(const Work& launch) const;

  Work reset_;
  std::vector<Work> fills_;
  SavedPacks packs_;
  std::shared_ptr<Communicator> ranks_;
  bool seeks_ranks_;
  bool saw_temporaries_ = false;
  std::set<std::shared_ptr<Communicator>> halos_;  // to tell if this rank fails
  std::string unrepeatable_;                       // a View that two runs of the oracle differ in
};

}  // namespace partita::detail
