#include "partita/exchange_tasks.hpp"

namespace partita {

std::shared_ptr<const detail::ExchangeState> ExchangeTasks::state_of(
    const std::shared_ptr<detail::HaloState>& halo, detail::HaloExchange& exchange,
    const detail::StageTables& local, const std::string& label, const detail::Contents& contents,
    ExchangeMemory memory) {
  std::unique_ptr<detail::ExchangeBuffer> own;
  if (memory == ExchangeMemory::own)
    own = std::make_unique<detail::ExchangeBuffer>(halo->space, exchange, contents.bytes_per_cell,
                                                   halo->ranks);
  detail::ExchangeBuffer& buffer =
      own ? *own : exchange.buffer_for(halo->space, contents, halo->ranks);
  detail::fence(halo->space);  // so that any instance may use the buffer
  return std::make_shared<detail::ExchangeState>(
      detail::ExchangeState{halo, exchange, local, label, contents, buffer, std::move(own)});
}

void ExchangeTasks::post(const detail::Instance& instance) const {
  state_->halo->in_turn([&] {
    state_->halo->require_ended();
    state_->buffer.post(instance, state_->contents);
    state_->halo->leave_for_end(nullptr);
  });
}

void ExchangeTasks::wait(const detail::Instance& instance) const {
  state_->halo->in_turn([&] {
    state_->halo->end();
    state_->buffer.wait(instance);
  });
}

ExchangeOutline ExchangeTasks::outline() const {
  return detail::outline_of(state_->exchange.plan, *state_->local.plan);
}

void ExchangeTasks::set_received(const ValueOfCell& value) const {
  if (!state_->own_buffer)
    throw std::logic_error("partita::ExchangeTasks::set_received needs ExchangeMemory::own");
  std::vector<std::byte> bytes(state_->exchange.plan.buffer_cells *
                               state_->contents.bytes_per_cell);
  if (bytes.empty()) return;
  write_buffer_(bytes.data(), value);
  detail::copy_bytes(state_->halo->space, state_->buffer.bytes().bytes, bytes.data(), bytes.size());
  detail::fence(state_->halo->space);
}

FluxTasks::FluxTasks(const FluxRegister& fluxes) {
  const detail::FluxState* const state = detail::flux_state(fluxes);
  if (state == nullptr)
    throw std::invalid_argument("partita::FluxTasks: this register was made without a halo");
  state_ = state->shared_from_this();
}

ExchangeTasks FluxTasks::exchange() const {
  detail::HaloExchange& exchange = state_->tables().exchange;
  return {{state_, &state_->halo()},  // which keeps the sums alive too
          exchange,
          exchange.local,
          detail::flux_means_label,
          state_->means_of_sums(),
          ExchangeMemory::own};
}

}  // namespace partita
