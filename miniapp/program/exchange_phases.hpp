// One round of a Halo as phases: the launches and messages of its begin() and end(), in their
// order.
#pragma once

#include "miniapp/fields/field.hpp"
#include "miniapp/program/halo_phase.hpp"
#include "miniapp/program/host_phase.hpp"

namespace partita {

struct ExchangeRound {
  const Layout& layout;
  const detail::HaloState& halo;
  detail::HaloExchange& exchange;
  const detail::StageTables& local;
  std::string label;
};

struct ExchangePhases {
  std::vector<std::shared_ptr<Phase>> begin;
  std::vector<std::shared_ptr<Phase>> end;
};

// A field as a step exchanges it, whatever its type and storage.
struct Exchanged {
  int number;
  int components;
  int value_bytes;
  std::function<ExchangePhases(const ExchangeRound&)> phases;
};

// For T = float or double. Odd steps take the second field, if there is one.
template <class T>
Exchanged exchanged(const std::vector<Field<T>>& by_parity);

// A buffer with what its messages would hold if no cell of another rank ever changed.
template <class T>
std::shared_ptr<detail::ExchangeBuffer> stand_in_for(const ExchangeRound& round,
                                                     const detail::ExchangedField<T>& field,
                                                     StartValue start) {
  const detail::ExchangePlan& plan = round.exchange.plan;
  std::vector<T> values(plan.buffer_cells * field.count);
  for (std::size_t n = 0; n < plan.buffer_blocks.size(); ++n) {
    const detail::BufferBlock& block = plan.buffer_blocks[n];
    for (int c = 0; c < field.count; ++c) {
      T* next = &values[block.cells_before_stretch * field.count + block.cells_of_stretch * c +
                        block.first];
      for_each_point(plan.buffer_block_cells[n], [&](const Point& cell) {
        *next++ = static_cast<T>(start(cell, field.first + c));
      });
    }
  }
  auto buffer = std::make_shared<detail::ExchangeBuffer>(round.halo.space, round.exchange,
                                                         field.count * sizeof(T), round.halo.ranks);
  detail::copy_bytes(main_instance(), buffer->bytes().bytes,
                     reinterpret_cast<std::byte*>(values.data()), values.size() * sizeof(T));
  fence(main_instance());
  return buffer;
}

// `start` is needed only by a share that runs alone.
template <class One>
ExchangePhases exchange_phases(const ExchangeRound& round,
                               const std::vector<detail::HaloFields<One>>& by_parity,
                               StartValue start = nullptr) {
  detail::HaloExchange& exchange = round.exchange;
  const detail::Contents contents = by_parity[0].contents;
  detail::ExchangeBuffer& buffer =
      exchange.buffer_for(round.halo.space, contents, round.halo.ranks);
  const auto phase_of = [&](const std::string& label, const detail::StageTables& stage,
                            detail::ExchangeBuffer& used) {
    return std::make_shared<HaloPhase<detail::HaloFields<One>>>(label, exchange, stage, by_parity,
                                                                used);
  };
  const auto local = phase_of(round.label, round.local, buffer);
  if (round.layout.share() == nullptr) return {{local}, {}};

  const std::shared_ptr<detail::ExchangeBuffer> stand_in =
      round.layout.stands_alone() ? stand_in_for(round, by_parity[0].all.first, start) : nullptr;
  const auto post = [&buffer, contents](const Instance& on, int /*parity*/) {
    buffer.post(on, contents);
  };
  const auto wait = [&buffer, kept = stand_in](const Instance& on, int /*parity*/) {
    buffer.wait(on);
  };
  return {{phase_of(detail::halo_pack_label, exchange.pack, buffer),
           std::make_shared<HostPhase>(post), local},
          {std::make_shared<HostPhase>(wait),
           phase_of(detail::halo_unpack_label, exchange.unpack, stand_in ? *stand_in : buffer)}};
}

}  // namespace partita
