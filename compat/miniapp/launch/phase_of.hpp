// For programs written against release 0.1.0; see compat/README.md.
#pragma once

#include "miniapp/program/tuned_phase.hpp"

namespace partita {

template <int Depth>
using LineCut = LineTiling<Depth>;
template <int Depth, unsigned ResidentThreads = 1536>
using BoxCut = BoxTiling<Depth, ResidentThreads>;
using SegmentCut = SegmentTiling;
using TileCut = TeamIndexTiling;
using IndexCut = IndexTiling;

// A body of that release calls its tiling a Cut.
template <class Body>
struct CutAsTiling : Body {
  using Tiling = typename Body::Cut;
};

template <class Body, Role role = Role::compared>
class PhaseOf : public TunedPhase<CutAsTiling<Body>, role> {
  using Base = TunedPhase<CutAsTiling<Body>, role>;

 public:
  using Base::Base;

  void add_piece(const Extents& extents, const Body& body) { Base::add_piece(extents, {body}); }
  void add_piece(const Extents& extents, const Body& even, const Body& odd) {
    Base::add_piece(extents, {even}, {odd});
  }
};

template <class Body, Role role = Role::compared>
PhaseOf<Body, role>& add_phase(Program& program, const std::string& name) {
  const auto phase = std::make_shared<PhaseOf<Body, role>>(name);
  program.phases.push_back(phase);
  return *phase;
}

}  // namespace partita
