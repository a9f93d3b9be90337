// A YAML document as a plain tree that remembers its lines.
#pragma once

#include <filesystem>
#include <list>
#include <ostream>
#include <string_view>

#include "miniapp/support/value.hpp"
#include "partitions/input_error.hpp"

namespace partita {

namespace limits {
constexpr std::uintmax_t yaml_megabytes = 32;
constexpr int yaml_depth = 32;
constexpr std::int64_t yaml_aliased_nodes = 1'000'000;
}  // namespace limits

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  bool read = false;         // whether anything asked for it
  bool is_path = false;      // relative to the case's folder
  int line = 0;              // 0 if it came from the command line, or is a default
  std::string key;           // in its parent map, in lower case
  Scalar value;              // text as written, until it is read as something else
  std::list<Node> children;  // keep their addresses while defaults are added beside them

  static Node of(Scalar value);
  static Node empty(Kind kind);

  Node* find(std::string_view name);
  Node& add(std::string name, Node child);
  Node& set(const std::string& name, Node child);  // in place of any that is there
};

// Resolves anchors and merge keys, and rejects repeated keys. Throws InputError.
Node parse_yaml(std::string text, const std::string& source);

void write_yaml(std::ostream& out, const Node& document);

// Makes the paths in a document that was read in folder `from` hold for a file in folder `to`.
void rebase_paths(Node& document, const std::filesystem::path& from,
                  const std::filesystem::path& to);

// Applies --set dotted.key=value. A list entry is addressed by its label, name or position.
void apply_override(Node& root, const std::string& assignment);

}  // namespace partita
