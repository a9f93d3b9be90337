#include "miniapp/report/json_values.hpp"

namespace partita {

Json json_of(const Scalar& scalar) {
  return std::visit([](const auto& value) { return Json(value); }, scalar);
}

Json json_of(const Node& node) {
  if (node.kind == Node::Kind::null) return nullptr;
  if (node.kind == Node::Kind::scalar) return json_of(node.value);
  Json json = node.kind == Node::Kind::list ? Json::array() : Json::object();
  for (const Node& child : node.children)
    (json.is_array() ? json.emplace_back() : json[child.key]) = json_of(child);
  return json;
}

bool is_listed(const Level& level) { return !level.source.empty(); }

Json json_of(const Layout& layout) {
  const auto for_each_axis = [&](const auto& values) {
    return Json(std::vector(values.begin(), values.begin() + layout.dimensions()));
  };
  Json levels = Json::array();
  for (int number = 0; number < layout.level_count(); ++number) {
    const Level& level = layout.levels()[number];
    if (!is_listed(level)) continue;
    levels.push_back({{"level", number},
                      {"boxes", level.boxes},
                      {"cells", level.cells},
                      {"ratio", number > 0 ? Json(layout.ratios(number)[0]) : Json()}});
    if (!layout.has_equal_ratios(number))
      levels.back()["ratios"] = for_each_axis(layout.ratios(number));
  }
  Json json{{"partitions", layout.size()},
            {"cells", layout.cells()},
            {"dimensions", layout.dimensions()},
            {"levels", levels}};
  const MeshOptions& mesh = layout.mesh();
  if (mesh.ghosts) json["ghosts"] = *mesh.ghosts;
  if (mesh.periodic) json["periodic"] = for_each_axis(*mesh.periodic);
  if (mesh.pack_size) json["pack_size"] = *mesh.pack_size;
  if (const Share* share = layout.share())
    json["share"] = {{"rank", share->rank},
                     {"ranks", share->ranks},
                     {"of_partitions", share->whole->size()},
                     {"of_cells", share->whole->cells()}};
  return json;
}

Json source_json(const Case& the_case) {
  Json files = Json::array();
  for (const std::filesystem::path& file : the_case.files) files.push_back(file.string());
  return {{"format", the_case.layout_format.empty() ? Json() : Json(the_case.layout_format)},
          {"leaves_only", the_case.leaves_only},
          {"files", files}};
}

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const Facts& facts) {
  Json json = Json::object();
  for (const auto& [name, value] : facts) json[name] = json_of(value);
  return json;
}

Json json_of(const std::optional<Interval>& interval) {
  if (!interval) return nullptr;
  return {{"median", interval->median}, {"low", interval->low}, {"high", interval->high}};
}

Json seconds_json(const Result& result) {
  if (!result.timed()) return nullptr;
  Json json = json_of(result.seconds());
  json["min"] = *std::min_element(result.samples.begin(), result.samples.end());
  json["samples"] = result.samples;
  return json;
}

Json json_of(const Machine& machine) {
  return {{"backend", build().backend},
          {"kokkos", build().kokkos},
          {"kokkos_kernels", build().kokkos_kernels},
          {"device", machine.device},
          {"cpu", machine.cpu},
          {"threads", machine.threads},
          {"threads_bound", machine.threads_bound},
          {"ranks", machine.ranks},
          {"cache_bytes", machine.cache_bytes},
          {"compiler", build().compiler},
          {"flags", build().flags}};
}

}  // namespace partita
