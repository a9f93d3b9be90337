#include "partita/amr/flux_state.hpp"

namespace partita::detail {
namespace {

[[noreturn]] void refuse_fluxes(const std::string& call, const std::string& cause) {
  throw std::invalid_argument(call + ": " + cause);
}

std::shared_ptr<FluxTables> flux_tables_of(const HaloState& halo) {
  const HaloMesh& mesh = halo.mesh();
  if (mesh.rules.is_staggered())
    refuse_fluxes("partita::FluxRegister",
                  "it needs the halo of the cells, not one of its faces()");
  if (const auto obstacle = mesh.obstacle_to_coupling())
    refuse_fluxes("partita::FluxRegister",
                  "the faces between levels do not align with the ratio: " + *obstacle);
  auto tables = std::make_shared<FluxTables>(halo, plan_flux_faces(mesh, mesh.rules.periodic));
  halo.ranks.add_neighbours(tables->exchange.plan);
  return tables;
}

}  // namespace

std::shared_ptr<FluxState> FluxState::make(const std::shared_ptr<HaloState>& halo, int components) {
  std::shared_ptr<FluxState> state;
  halo->in_turn([&] {
    if (components < 1)
      refuse_fluxes("partita::FluxRegister",
                    "there must be a component, not " + std::to_string(components));
    if (!halo->flux_tables) halo->flux_tables = flux_tables_of(*halo);
    const Array<double> sums(Kokkos::view_alloc(halo->space, "partita::flux register"),
                             halo->flux_tables->cells * components);
    state = std::make_shared<FluxState>(halo, sums, components);
    fence(halo->space);
  });
  return state;
}

FluxState::FluxState(std::shared_ptr<HaloState> halo, const Array<double>& sums, int components)
    : PackRecord(std::vector{sums}, std::nullopt),
      halo_(std::move(halo)),
      components_(components),
      sums_(sums),
      means_(allocate_on<double>(halo_->space, "means of fluxes", sums.size())) {}

void FluxState::require_components(const char* call, int components) const {
  if (components != components_)
    refuse_fluxes(call, "the register has " + std::to_string(components_) +
                            " components, but the field has " + std::to_string(components));
}

void FluxState::require_fluxes(const char* call, int axis, std::optional<int> components,
                               const LevelWeights& weights) const {
  const HaloMesh& mesh = halo_->mesh();
  if (axis < 0 || axis >= mesh.dimensions())
    refuse_fluxes(call, "the mesh has " + std::to_string(mesh.dimensions()) +
                            " dimensions, so no axis " + std::to_string(axis));
  if (components) require_components(call, *components);
  if (weights.size() < mesh.layout.level_count())
    refuse_fluxes(call, "the mesh has " + std::to_string(mesh.layout.level_count()) +
                            " levels, but there are weights for " + std::to_string(weights.size()));
}

HaloFields<SumsToMeans> FluxState::means_of_sums() const {
  return list_of(SumsToMeans{
      {0, components_}, tables().faces.data(), sums_.data(), means_.data(), tables().cells});
}

void FluxState::clear() const {
  const ClearSums kernel{sums(), tables().in_groups.data()};
  const Observer::Launching launching(kernel);
  tables().emit_groups(halo_->space, 0, FluxTables::groups, kernel, LaunchFor{reflux_label});
}

void FluxState::find_means() const {
  HaloExchange& exchange = tables().exchange;
  const HaloFields<SumsToMeans> fields = means_of_sums();
  const ExchangeLaunch launch{exchange, fields,
                              exchange.buffer_for(halo_->space, fields.contents, halo_->ranks)};
  launch.begin(halo_->space, flux_means_label);
  launch.end(halo_->space);
}

}  // namespace partita::detail
