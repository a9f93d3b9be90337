// How `compare` and the mini-app take their samples: how long each is, in what order they come, and
// when there are enough.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace partita::detail {

// A sample lasts long enough that the two fences and the clock are lost in it.
constexpr double sample_seconds = 5e-3;

// How many rounds to take, if one round of all that are compared takes this long.
constexpr int automatic_rounds(double round_seconds) {
  return round_seconds < 0.3 ? 15 : round_seconds < 3 ? 9 : 6;
}

// While a comparison is inconclusive, its rounds go on up to these, unless it was given a budget.
constexpr int most_rounds = 200;
constexpr double most_seconds_to_settle = 10;

struct Pace {
  int steps = 1;           // in a sample
  bool warm_step = false;  // an untimed one first, when steps are so short that caches matter
  double seconds = 0;      // a first estimate for one step

  double sample_length() const { return seconds * (steps + (warm_step ? 1 : 0)); }
};

struct SampleLength {
  double seconds = sample_seconds;
  int most_steps = 4096;
  int period = 1;       // a sample has a multiple of this many steps
  int given_steps = 0;  // if this is set, a sample has so many steps, whatever they take
};

// sample(pace) gives the seconds of one step.
template <class Sample>
Pace find_pace(const SampleLength& wanted, const Sample& sample) {
  const int most_periods = std::max(1, wanted.most_steps / wanted.period);
  Pace pace{wanted.period};
  // One step is mostly its fences if it is short, so a second, longer try corrects the first.
  for (int attempt = 0; attempt < 2 && pace.seconds * wanted.period < wanted.seconds; ++attempt) {
    pace.seconds = sample(pace);
    const double steps =
        wanted.given_steps > 0 ? wanted.given_steps : wanted.seconds / pace.seconds;
    pace.steps = wanted.period * static_cast<int>(std::clamp<double>(
                                     std::ceil(steps / wanted.period), 1, most_periods));
    pace.warm_step = pace.seconds < wanted.seconds;
  }
  return pace;
}

// In each round, sample(one) is called once for each of those that are compared. Under MPI, each
// function that is passed in must give the same answer on all ranks.
class Rounds {
 public:
  int done() const { return done_; }

  // A new order in each round, so that neither drift nor a predecessor favours anyone.
  template <class Compared, class Sample>
  void take(std::vector<Compared> all, const Sample& sample) {
    std::shuffle(all.begin(), all.end(), random_);
    for (const Compared& one : all) sample(one);
    ++done_;
  }

  // Takes further rounds of those that unsettled() lists, until it lists none or may_go_on(them)
  // is false.
  template <class Unsettled, class MayGoOn, class Sample>
  void settle(const Unsettled& unsettled, const MayGoOn& may_go_on, const Sample& sample) {
    for (auto open = unsettled(); !open.empty(); open = unsettled()) {
      // Each test of the samples is another chance to stop on noise, so the tests grow rarer.
      for (int rounds = 1 + done_ / 8; rounds > 0; --rounds) {
        if (!may_go_on(open)) return;
        take(open, sample);
      }
    }
  }

 private:
  std::mt19937 random_{1};
  int done_ = 0;
};

}  // namespace partita::detail
