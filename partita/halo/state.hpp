// What the copies of a Halo share, and what a FluxRegister and remap need of it.
#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "partita/box_places.hpp"
#include "partita/distribution.hpp"
#include "partita/halo/exchange.hpp"
#include "partita/plan.hpp"

namespace partita::detail {

struct FluxTables;
class GatherTables;

class HaloState {
 public:
  // `Boxes` is a list of them, or a Layout.
  template <class Boxes>
  HaloState(const Space& exec, const Boxes& boxes, const HaloSpec& spec,
            const Distribution& distribution, LoopOrder order);
  HaloState(HaloState& whole, HaloMesh faces);
  HaloState(const HaloState&) = delete;
  HaloState& operator=(const HaloState&) = delete;
  ~HaloState();

  // A gather cannot keep its halo alive, so it knows only its number. Null if that halo is gone.
  static std::shared_ptr<HaloState> with_number(std::uint64_t number);

  // `state` then knows itself, and can be found by its number.
  static std::shared_ptr<HaloState> registered(std::shared_ptr<HaloState> state);

  const HaloMesh& mesh() const { return *mesh_; }
  const HaloViews& views() const { return *views_; }
  HaloExchange& ghosts() const { return *ghosts_; }
  bool has_other_ranks() const { return ranks.communicator && ranks.communicator->size() > 1; }

  // Finest first. Throws std::invalid_argument if the levels cannot be averaged.
  std::deque<HaloExchange>& covered();

  const GatherTables& gather_tables();
  std::shared_ptr<HaloState> faces(int axis);

  FieldCheck check_for_fill(const char* call = "partita::Halo::fill") const;
  FieldCheck check_for_averaging() const {
    return {"partita::Halo::average_down", views(), /*takes_means=*/true};
  }

  // Host threads take turns. If `work` throws, the other ranks are told.
  template <class Work>
  auto in_turn(const Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      take_turn(std::cref(work));  // which std::function holds without allocating
    } else {
      std::optional<decltype(work())> result;
      in_turn([&] { result.emplace(work()); });
      return *result;  // NOLINT(bugprone-unchecked-optional-access)
    }
  }

  void require_ended() const;
  void leave_for_end(std::function<void()> rest);
  void end();

  // Calls make() the first time for each of the members that are built when they are asked for.
  template <class Kept, class Make>
  auto once(Kept& kept, const Make& make) {
    const std::lock_guard one_thread(building_);
    if (!kept) kept = make();
    return kept;
  }

  std::uint64_t number = PackRecord::next_number();  // unlike an address, it is never reused
  Space space;
  ExchangeRanks ranks;  // its communicator is this halo's alone
  MeshOfPlan mesh_of_plans;

  std::optional<Plan> cells, interior, rim, outside;
  std::array<std::array<std::optional<Plan>, 2>, 3> walls;
  std::optional<BoxPlaces> places;
  std::shared_ptr<FluxTables> flux_tables;

 private:
  void build();
  void take_turn(const std::function<void()>& work);

  int exceptions_at_first_ = std::uncaught_exceptions();
  std::optional<HaloMesh> mesh_;
  std::optional<HaloViews> views_;
  std::unique_ptr<HaloExchange> ghosts_;
  std::deque<HaloExchange> covered_;
  std::shared_ptr<const GatherTables> gather_tables_;
  std::array<std::shared_ptr<HaloState>, 3> faces_;
  std::optional<std::string> obstacle_to_averaging_;

  std::mutex exchanging_;
  bool begun_ = false;
  std::function<void()> left_for_end_;
  std::mutex building_;
  std::mutex building_faces_;  // which takes a turn, while a turn may build the others
};

}  // namespace partita::detail
