#pragma once

#include "miniapp/advise/sweep.hpp"

namespace partita {

struct Advice {
  const SweepPoint* best = nullptr;      // by the time of a step; null if nothing was timed
  std::vector<const SweepPoint*> close;  // that it does not clearly beat
  std::string text;
  Names lines;  // to change in the deck
};

Advice advise(const Sweep& sweep, const Series& series);

}  // namespace partita
