#pragma once

#include "miniapp/advise/sweep.hpp"

namespace partita {

struct Advice {
  // The fastest, unless one that changes less is about as fast. It is null if nothing was timed.
  const SweepPoint* best = nullptr;
  std::vector<const SweepPoint*> close;  // that it does not clearly beat
  std::string text;
  Names lines;  // to change in the deck
};

Advice advise(const Sweep& sweep, const Series& series);

}  // namespace partita
