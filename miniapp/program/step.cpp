#include "miniapp/program/step.hpp"

#include "miniapp/program/halo_phase.hpp"
#include "miniapp/program/host_phase.hpp"
#include "partita/detail/halo_access.hpp"

namespace partita {
namespace {

// What a buffer of messages would hold if no cell of another rank ever changed.
template <class T>
Array<T> start_values_of_mirrors(const HaloPlan& plan, const HaloExchange& exchange,
                                 const HaloExchange::Buffer& buffer, const Field<T>& field) {
  const std::vector<MirrorPlace> places = download(exchange.mirrors());
  std::vector<T> values(buffer.bytes.size() / sizeof(T));
  for (const Message& message : plan.exchanges[exchange.number].received) {
    for (int number = message.first; number < message.last; ++number) {
      const MirrorPlace& place = places[number - plan.ghosts.size()];
      const Box& cells = plan.mirrors[number - plan.ghosts.size()].cells;
      for (int c = 0; c < field.count; ++c) {
        T* next = &values[place.cells_before_message * field.count + place.cells_of_message * c +
                          place.first];
        for_each_point(cells, [&](const Point& cell) {
          *next++ = static_cast<T>(field.start(cell, field.first + c));
        });
      }
    }
  }
  return upload("stand-in messages", values);
}

}  // namespace

std::vector<Box> Step::ranges(const Over& over) const {
  const Layout& layout = mesh_.layout();
  std::vector<Box> found;
  found.reserve(layout.size());
  const Reach reach = over.reach({true, layout.dimensions() > 1, layout.dimensions() > 2});
  for (int b = 0; b < layout.size(); ++b)
    found.push_back(shifted(extended(layout[b].box, reach), negated(mesh_.frames()[b].lo)));
  return found;
}

template <class T>
void Step::fill(const Field<T>& field, bool corners) {
  graph_.add_exchange(mesh_.halo_plan(corners), field.number, field.count);
  exchanged_bytes_ += sizeof(T) * field.count;
  if (mesh_.is_outline()) return;
  const Halo& halo = mesh_.halo(corners);
  add_round(halo, mesh_.halo_plan(corners), HaloAccess::ghosts(halo), halo_fill_label, field);
}

template <class T>
void Step::average_down(const Field<T>& field) {
  if (!mesh_.rules().coupled) return;
  const bool corners = mesh_.rules().corners;
  // A layout's finest levels may be empty, and a Halo leaves those out.
  int finest = 0;
  for (const Partition& partition : mesh_.layout().whole().partitions())
    finest = std::max(finest, partition.level);
  for (int level = finest - 1; level >= 0; --level) {
    graph_.add_average_down(mesh_.halo_plan(corners), level, field.number, field.count);
    if (mesh_.is_outline()) continue;
    const Halo& halo = mesh_.halo(corners);
    add_round(halo, mesh_.halo_plan(corners), HaloAccess::covered(halo).at(finest - 1 - level),
              halo_average_label, field);
  }
}

// The launches and messages of Halo::begin and Halo::end, in their order.
template <class T>
void Step::add_round(const Halo& halo, const HaloPlan& plan, HaloExchange& exchange,
                     const std::string& label, const Field<T>& field) {
  auto fields = HaloAccess::fields(halo, static_cast<const Components<FieldView<T>>&>(field));
  using Regions = HaloPhase<decltype(fields)>;
  const auto add_regions = [&](const std::string& name, const RegionTable& table,
                               const MessageBytes& messages, typename Regions::Tasks tasks) {
    program_.phases.push_back(std::make_shared<Regions>(name, table, fields, messages, tasks));
  };
  if (mesh_.layout().share() == nullptr)
    return add_regions(label, exchange.local, {}, Regions::Tasks::for_each_box);

  const Contents contents = fields.contents_of(exchange);
  HaloExchange::Buffer& buffer = HaloAccess::buffer(halo, exchange, contents.bytes_per_cell);
  MessageBytes received = buffer.messages;
  Array<T> stand_in;
  if (mesh_.layout().stands_alone()) {
    stand_in = start_values_of_mirrors(plan, exchange, buffer, field);
    received.bytes = reinterpret_cast<std::byte*>(stand_in.data());
  }
  add_regions(halo_pack_label, exchange.pack, buffer.messages, Regions::Tasks::one);
  program_.phases.push_back(
      std::make_shared<HostPhase>([&buffer, contents](const Instance& on, int /*parity*/) {
        buffer.transfer.post(on, contents);
      }));
  add_regions(label, exchange.local, {}, Regions::Tasks::for_each_box);
  program_.phases.push_back(
      std::make_shared<HostPhase>([&buffer, kept = stand_in](const Instance& on, int /*parity*/) {
        buffer.transfer.wait(on);
      }));
  add_regions(halo_unpack_label, exchange.unpack, received, Regions::Tasks::for_each_box);
}

void Step::add_join_of_ranks(const ReducedValue& result, ranks::Join join) {
  if (mesh_.layout().share() == nullptr) return;
  auto* const value = reinterpret_cast<std::byte*>(result.value.data());
  program_.phases.push_back(std::make_shared<HostPhase>(
      [value, join = std::move(join), copy = pinned_bytes(sizeof(double))](const Instance& instance,
                                                                           int /*parity*/) {
        copy_bytes(instance, copy.get(), value, sizeof(double));
        finish_queued_work(instance);
        ranks::join_all(*reinterpret_cast<double*>(copy.get()), join);
        copy_bytes(instance, value, copy.get(), sizeof(double));
      }));
}

Program Step::finish() && {
  program_.graph = std::move(graph_).build();
  program_.neighbours = neighbour_graph(mesh_.halo_plan(mesh_.rules().corners), exchanged_bytes_);
  return std::move(program_);
}

template void Step::fill(const Field<double>&, bool);
template void Step::fill(const Field<float>&, bool);
template void Step::average_down(const Field<double>&);

}  // namespace partita
