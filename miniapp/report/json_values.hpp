// Pieces of JSON that several outputs share.
#pragma once

#include <nlohmann/json.hpp>

#include "miniapp/input/document.hpp"
#include "partitions/layout.hpp"

namespace partita {

using Json = nlohmann::ordered_json;

// Raised only when a reader of the last format could misread the new one.
constexpr int json_format = 1;

inline Json json_of(const Scalar& scalar) {
  return std::visit([](const auto& value) { return Json(value); }, scalar);
}

inline Json json_of(const Node& node) {
  if (node.kind == Node::Kind::null) return nullptr;
  if (node.kind == Node::Kind::scalar) return json_of(node.value);
  Json json = node.kind == Node::Kind::list ? Json::array() : Json::object();
  for (const Node& child : node.children)
    (json.is_array() ? json.emplace_back() : json[child.key]) = json_of(child);
  return json;
}

// Whether a level is worth listing: it has boxes, or the file declared it.
inline bool is_listed(const Level& level) { return !level.source.empty(); }

inline Json json_of(const Layout& layout) {
  Json levels = Json::array();
  for (int number = 0; number < layout.level_count(); ++number) {
    const Level& level = layout.levels()[number];
    if (is_listed(level))
      levels.push_back({{"level", number},
                        {"boxes", level.boxes},
                        {"cells", level.cells},
                        {"ratio", number > 0 ? Json(level.ratio) : Json()}});
  }
  Json json{{"partitions", layout.size()},
            {"cells", layout.cells()},
            {"dimensions", layout.dimensions()},
            {"levels", levels}};
  if (const Share* share = layout.share())
    json["share"] = {{"rank", share->rank},
                     {"ranks", share->ranks},
                     {"of_partitions", share->whole->size()},
                     {"of_cells", share->whole->cells()}};
  return json;
}

// A file name need not be valid UTF-8.
inline std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace partita
