// Pieces of JSON that several outputs share.
#pragma once

#include <nlohmann/json.hpp>

#include "miniapp/backend/machine.hpp"
#include "miniapp/measure/results.hpp"

namespace partita {

using Json = nlohmann::ordered_json;

// Raised only when a reader of the last format could misread the new one.
constexpr int json_format = 1;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const Scalar& scalar);
Json json_of(const Facts& facts);
Json json_of(const Node& node);
Json json_of(const Layout& layout);
Json source_json(const Case& the_case);  // what the layout was read as, and from which files
Json json_of(const Machine& machine);
Json json_of(const std::optional<Interval>& interval);
Json seconds_json(const Result& result);

// Whether a level is worth listing: it has boxes, or the file declared it.
bool is_listed(const Level& level);

// Never fails, though a file name need not be valid UTF-8.
std::string text_of(const Json& json, int indent = -1);

}  // namespace partita
