// The wording of a verdict, which `compare` and the mini-app share.
#pragma once

#include <string>
#include <vector>

namespace partita::detail {

// The samples of all that are compared come from the same rounds.
struct Timed {
  std::string name;
  const std::vector<double>& samples;
};

constexpr const char* box_loop_in_words = "one loop over whole boxes";

// "4.43 times as fast as separate/range (3.93 to 4.90)"
std::string gain_over(const Timed& other, const std::vector<double>& samples);

// Whether `best` wins against the baseline, and by how much.
std::string headline(const Timed& best, const Timed& baseline);

// The clause that gives the gain over the best usual single launch, which many GPU codes make.
std::string beside_usual_pattern(const Timed& usual, const std::vector<double>& samples);

// Those that the fastest does not clearly beat.
struct CloseRivals {
  std::vector<std::string> tied;
  std::vector<std::string> inconclusive;
  int samples_to_settle = 0;  // all of the inconclusive ones

  void consider(const Timed& rival, const std::vector<double>& fastest);

  // "; tied within 5% with a, b; inconclusive against c", or nothing.
  std::string text() const;
};

}  // namespace partita::detail
