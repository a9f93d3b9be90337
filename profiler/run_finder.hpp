// Finds where a sequence of labels repeats, as in a loop over boxes, from one launch at a time.
#pragma once

#include <vector>

#include "miniapp/profile/record.hpp"

namespace partita::profile {

class RunFinder {
 public:
  static constexpr int longest_sequence = 32;
  static constexpr int fewest_repeats = 4;

  struct Step {
    int launches;       // that this one adds to a run: 0 outside one, and several as one begins
    Nanoseconds since;  // when the first of those began
  };

  Step add(EntryNumber kernel, Nanoseconds time) {
    if (!sequence_.empty() && kernel == sequence_[next_]) {
      next_ = (next_ + 1) % sequence_.size();
      return {1, time};
    }
    if (!sequence_.empty()) {
      sequence_.clear();
      matches_ = {};
      seen_ = 0;
    }
    ++seen_;
    back(0) = {kernel, time};
    for (int length = 1; length <= longest_sequence && length < seen_; ++length) {
      int& matches = matches_[length - 1];
      matches = back(length).kernel == kernel ? matches + 1 : 0;
      if (matches < (fewest_repeats - 1) * length) continue;
      for (int age = length - 1; age >= 0; --age) sequence_.push_back(back(age).kernel);
      next_ = 0;
      return {fewest_repeats * length, back(fewest_repeats * length - 1).time};
    }
    return {0, time};
  }

  const std::vector<EntryNumber>& sequence() const { return sequence_; }

 private:
  struct Launch {
    EntryNumber kernel;
    Nanoseconds time;
  };

  Launch& back(int age) { return recent_[(seen_ - 1 - age) % recent_.size()]; }

  // These cover the launches since the last run ended. matches_[n - 1] counts how many of the
  // latest launches in a row have the same label as the launch n before them.
  std::array<Launch, fewest_repeats * longest_sequence> recent_{};
  std::array<int, longest_sequence> matches_{};
  std::int64_t seen_ = 0;

  std::vector<EntryNumber> sequence_;  // empty outside a run
  std::size_t next_ = 0;
};

}  // namespace partita::profile
