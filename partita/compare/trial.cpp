#include "partita/compare/trial.hpp"

#include <iostream>
#include <sstream>

#include "partita/ranks/agreement.hpp"

namespace partita::detail {

Trial::Trial(Work reset, std::shared_ptr<Communicator> ranks)
    : reset_(std::move(reset)), ranks_(std::move(ranks)), seeks_ranks_(!ranks_) {
  if (has_other_ranks()) halos_.insert(ranks_);
}

// All ranks must choose the same communicator, though they may use their halos in different orders.
// So they take the largest, and of equally large ones the one that was made first.
void Trial::found_ranks(const std::shared_ptr<Communicator>& communicator) {
  if (!packs_.in_first_run()) return;
  halos_.insert(communicator);
  const auto precedence = [](const Communicator& one) {
    return std::pair(-one.size(), one.number);
  };
  if (seeks_ranks_ && (!ranks_ || precedence(*communicator) < precedence(*ranks_)))
    ranks_ = communicator;
}

void Trial::found_gather(const std::vector<SharedPack>& gathered, const Work& fill) {
  const auto lasts = [&](const SharedPack& pack) { return packs_.lasts(*pack); };
  if (packs_.in_first_run() && std::all_of(gathered.begin(), gathered.end(), lasts))
    fills_.push_back(fill);
}

void Trial::launch_for_check(const Work& launch) const {
  restore();
  launch();
  fence_all();
  for (const Work& fill : fills_) fill();
}

void Trial::take_as_oracle(const Work& launch) {
  together([&] {
    const std::shared_ptr<void> at_end(nullptr, [&](void* /*none*/) { packs_.end_first_run(); });
    restore();
    launch();
  });
  together([&] {
    launch_for_check(launch);
    packs_.expect_present_values();
  });
  unrepeatable_ = difference_after(launch);
}

std::string Trial::difference_after(const Work& launch) {
  if (!unrepeatable_.empty()) return "";
  std::string view;
  together([&] {
    launch_for_check(launch);
    view = packs_.difference();
  });
  if (!view.empty() && has_other_ranks()) view += " on rank " + std::to_string(ranks_->rank());
  return first_text(view);
}

std::string Trial::account(const std::string& oracle) {
  if (!unrepeatable_.empty())
    return "Nothing was checked, since two runs of " + oracle + " leave different values in " +
           unrepeatable_ +
           ". Either its calls race, or it changes something outside its packs that a reset "
           "function must set back.";
  const auto checked = static_cast<int>(largest(packs_.checked_count()));
  const auto unchecked = static_cast<int>(largest(packs_.unchecked_count()));
  const auto packs = [](int count) {
    return std::to_string(count) + (count == 1 ? " pack" : " packs");
  };
  if (largest(packs_.lost_a_pack() ? 1 : 0) > 0)
    return "The step packs unmanaged Views itself, whose values were neither checked nor put back. "
           "Make such a pack outside the step.";
  if (checked + unchecked == 0)
    return "Nothing was checked or put back, since no pack was written. A bare View needs a reset "
           "function.";
  std::ostringstream text;
  if (checked > 0)
    text << "Each timed strategy leaves the values of " << oracle << " in " << packs(checked)
         << ", to within " << double_tolerance << " of a View's largest double, or "
         << float_tolerance << " of its largest float. ";
  if (unchecked > 0) text << "The structs in " << packs(unchecked) << " were not checked. ";
  return text.str() + "The packs were put back.";
}

void Trial::restore() const {
  packs_.restore();
  if (reset_) reset_();
  fence_all();
}

void Trial::together(const Work& work) {
  std::exception_ptr own;
  try {
    work();
  } catch (...) {
    own = std::current_exception();
    for (const auto& halo : halos_) halo->give_up(failure_text(*halo, own));
    // The others may be waiting in a call of the step's own, and then never come to hear of it.
    if (has_other_ranks())
      std::cerr << "partita::compare_step: " << failure_text(*ranks_, own) << '\n';
  }
  if (has_other_ranks())
    throw_together(*ranks_, own);
  else if (own)
    std::rethrow_exception(own);
}

double Trial::largest(double own) const {
  std::vector<double> values{own};
  if (has_other_ranks()) ranks_->keep_largest(values);
  return values[0];
}

std::string Trial::first_text(const std::string& own) const {
  return has_other_ranks() ? detail::first_text(*ranks_, own) : own;
}

}  // namespace partita::detail
