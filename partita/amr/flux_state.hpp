// What the copies of a FluxRegister share, and its launches. adding() and refluxing() check their
// arguments, and return a function of (space, emit) that gives the launches.
#pragma once

#include "partita/amr/flux_kernels.hpp"
#include "partita/amr/flux_tables.hpp"
#include "partita/halo/launch.hpp"
#include "partita/halo/state.hpp"

namespace partita::detail {

inline const std::string add_fluxes_label = "partita::add fluxes";
inline const std::string flux_means_label = "partita::means of fluxes";
inline const std::string reflux_label = "partita::reflux";

// It is a pack's record, so that kernels keep it alive and `compare` puts its sums back.
class FluxState : public PackRecord, public std::enable_shared_from_this<FluxState> {
 public:
  // Throws as FluxRegister's constructor does.
  static std::shared_ptr<FluxState> make(const std::shared_ptr<HaloState>& halo, int components);
  FluxState(std::shared_ptr<HaloState> halo, const Array<double>& sums, int components);

  HaloState& halo() const { return *halo_; }
  FluxTables& tables() const { return *halo_->flux_tables; }
  FluxSums sums() const {
    return {PackOwner(shared_from_this()), sums_.data(), tables().cells, components_};
  }

  void require_fluxes(const char* call, int axis, std::optional<int> components,
                      const LevelWeights& weights) const;

  template <class Field>
  auto adding(int axis, const Field& fluxes, const LevelWeights& weights) const {
    constexpr const char* call = "partita::FluxRegister::add";
    require_fluxes(call, axis, std::nullopt, weights);
    const auto field = checked(call, fluxes, axis);
    const AddFluxes<std::decay_t<decltype(field)>> kernel{
        sums(), field, weights, loop_order.axis(axis), tables().in_groups.data()};
    return [kernel, &all = tables()](const Space& space, const auto& emit) {
      const Observer::Launching launching(kernel);
      const int first = kernel.axis * FluxTables::groups_of_an_axis;
      all.emit_groups(space, first, first + FluxTables::groups_of_an_axis, kernel, emit);
    };
  }

  // A reflux starts with this exchange.
  HaloFields<SumsToMeans> means_of_sums() const;
  void find_means() const;
  void clear() const;

  template <class Field>
  auto refluxing(const Field& u) const {
    const auto field = checked("partita::FluxRegister::reflux", u, std::nullopt);
    const Reflux<std::decay_t<decltype(field)>> kernel{sums(), means_.data(), field,
                                                       tables().in_groups.data()};
    return [kernel, &all = tables()](const Space& space, const auto& emit) {
      const Observer::Launching launching(kernel);
      for (int group = 0; group < FluxTables::groups; ++group)
        if (group % FluxTables::groups_of_an_axis > 0)
          all.emit_groups(space, group, group + 1, kernel, emit);
      all.emit_groups(space, 0, FluxTables::groups, ClearSums{kernel.sums, kernel.faces}, emit);
    };
  }

 private:
  template <class Field>
  auto checked(const char* call, const Field& given, std::optional<int> face_axis) const {
    const FieldCheck check{call, halo_->views(), false, false, face_axis};
    auto field = checked_field(check, given);
    if (!std::is_floating_point_v<typename decltype(field)::value_type>)
      check.refuse("values must be float or double");
    if (halo_->views().has_cells()) require_components(call, field.count);
    return field;
  }

  void require_components(const char* call, int components) const;

  std::shared_ptr<HaloState> halo_;
  int components_;
  Array<double> sums_;
  Array<double> means_;
};

}  // namespace partita::detail
