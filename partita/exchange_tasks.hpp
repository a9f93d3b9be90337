// A halo's and a flux register's calls, for a code that orders its boxes' work itself. See
// docs/tasks.md.
#pragma once

#include "partita/flux_register.hpp"
#include "partita/halo/stage_tasks.hpp"
#include "partita/halo_outline.hpp"
#include "partita/launch/single_task.hpp"

namespace partita {

// Where an exchange keeps its messages, and the coarse cells that it takes slopes from.
enum class ExchangeMemory {
  own,
  // In the halo's. You promise that no exchange packs before the last one has been unpacked, and
  // that two run at once only on different boxes, and on fields of one value type.
  shared
};

// One exchange: pack, post, local, wait and unpack. Each follows the one before, except that a
// box's local task need only come before its own unpacking. One rank needs only local(). It keeps
// the halo and the packs alive, and so do its tasks.
class ExchangeTasks {
 public:
  using ValueOfCell = std::function<double(const Point& cell, int component)>;

  // A task of the last two writes only its own box. Each call builds tables, unless it can share
  // those of `like`, which is the same stage for other fields.
  std::unique_ptr<Tasks> pack(const Tasks* like = nullptr) const {
    return make_tasks_(detail::halo_pack_label, state_->exchange.pack, like);
  }
  std::unique_ptr<Tasks> local(const Tasks* like = nullptr) const {
    return make_tasks_(state_->label, state_->local, like);
  }
  std::unique_ptr<Tasks> unpack(const Tasks* like = nullptr) const {
    return make_tasks_(detail::halo_unpack_label, state_->exchange.unpack, like);
  }

  // Every rank makes these calls, in the same order as the halo's own, and a halo has one posted
  // exchange at a time. If this rank has messages, post() first waits for the work on `instance`.
  // Launches on `instance` after wait() find what came.
  void post(const detail::Instance& instance) const;
  void wait(const detail::Instance& instance) const;

  ExchangeOutline outline() const;

  // For a lone_rank(), to which no message comes: gives the cells of other ranks these values, by
  // their indices on their level. Throws std::logic_error unless the memory is its own.
  void set_received(const ValueOfCell& value) const;

 private:
  friend class HaloTasks;
  friend class FluxTasks;

  template <class Fields>
  ExchangeTasks(const std::shared_ptr<detail::HaloState>& halo, detail::HaloExchange& exchange,
                const detail::StageTables& local, const std::string& label, const Fields& fields,
                ExchangeMemory memory)
      : state_(state_of(halo, exchange, local, label, fields.contents, memory)),
        make_tasks_([state = state_, fields](const std::string& name, const auto& stage,
                                             const Tasks* like) {
          return std::make_unique<detail::StageTasks<Fields>>(name, state, fields, stage, like);
        }),
        write_buffer_([&exchange, fields](std::byte* bytes, const ValueOfCell& value) {
          const detail::BufferBytes buffer{exchange.plan.buffer_blocks.data(), bytes,
                                           fields.contents.bytes_per_cell};
          fields.all.on_host(
              [&](const auto& field) { write_field(exchange.plan, buffer, field, value); });
        }) {}

  static std::shared_ptr<const detail::ExchangeState> state_of(
      const std::shared_ptr<detail::HaloState>& halo, detail::HaloExchange& exchange,
      const detail::StageTables& local, const std::string& label, const detail::Contents& contents,
      ExchangeMemory memory);

  template <class T>
  static void write_field([[maybe_unused]] const detail::ExchangePlan& plan,
                          [[maybe_unused]] const detail::BufferBytes& buffer,
                          [[maybe_unused]] const detail::ExchangedField<T>& field,
                          [[maybe_unused]] const ValueOfCell& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      for (int block = 0; block < static_cast<int>(plan.buffer_blocks.size()); ++block) {
        for (int c = 0; c < field.count; ++c) {
          T* next = field.in_buffer({~block, {}}, buffer)[c].first;
          for_each_point(plan.buffer_block_cells[block], [&](const Point& cell) {
            *next++ = static_cast<T>(value(detail::loop_order.of(cell), field.first + c));
          });
        }
      }
    } else {
      throw std::logic_error("partita::ExchangeTasks::set_received needs fields of plain numbers");
    }
  }

  std::shared_ptr<const detail::ExchangeState> state_;
  std::function<std::unique_ptr<Tasks>(const std::string&, const detail::StageTables&,
                                       const Tasks*)>
      make_tasks_;
  std::function<void(std::byte*, const ValueOfCell&)> write_buffer_;
};

// Each call takes fields, and throws, as the halo's call of that name does.
class HaloTasks {
 public:
  explicit HaloTasks(const Halo& halo, ExchangeMemory memory = ExchangeMemory::own)
      : halo_(detail::halo_state(halo)), memory_(memory) {}

  template <class... Fields>
  ExchangeTasks fill(const Fields&... fields) const {
    return fill_with(halo_->ghosts().local, fields...);
  }

  // Fills only the ghost cells that a gather cannot read in place.
  template <class... Fields>
  ExchangeTasks beside_gather(const Fields&... fields) const {
    return fill_with(halo_->gather_tables().rest_tables, fields...);
  }

  // An exchange for each coarse level, finest first. Their tasks write their boxes' own cells.
  template <class... Fields>
  std::vector<ExchangeTasks> average_down(const Fields&... fields) const {
    std::vector<ExchangeTasks> rounds;
    halo_->in_turn([&] {
      const auto all = detail::checked_fields(halo_->check_for_averaging(), fields...);
      for (detail::HaloExchange& exchange : halo_->covered())
        rounds.push_back(
            {halo_, exchange, exchange.local, detail::halo_average_label, all, memory_});
    });
    return rounds;
  }

 private:
  template <class... Fields>
  ExchangeTasks fill_with(const detail::StageTables& local, const Fields&... fields) const {
    return halo_->in_turn([&] {
      return ExchangeTasks(halo_, halo_->ghosts(), local, detail::halo_fill_label,
                           detail::checked_fields(halo_->check_for_fill(), fields...), memory_);
    });
  }

  std::shared_ptr<detail::HaloState> halo_;
  ExchangeMemory memory_;
};

// A flux register's calls. Each stage is a single task, number 0, which serves all boxes.
class FluxTasks {
 public:
  // Throws std::invalid_argument for a register that was made without a halo.
  explicit FluxTasks(const FluxRegister& fluxes);

  template <class Field>
  std::unique_ptr<Tasks> add(int axis, const Field& fluxes, const LevelWeights& weights) const {
    return detail::single_task(detail::add_fluxes_label, state_->adding(axis, fluxes, weights));
  }

  // A reflux is this exchange of the sums, and then this correction, which clears them.
  ExchangeTasks exchange() const;
  template <class Field>
  std::unique_ptr<Tasks> correct(const Field& u) const {
    return detail::single_task(detail::reflux_label, state_->refluxing(u));
  }

 private:
  std::shared_ptr<const detail::FluxState> state_;
};

}  // namespace partita
