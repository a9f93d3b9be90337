#include "miniapp/settings/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "partitions/text/text.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

// A long text counts for as many nodes as would fill the same memory.
std::int64_t weight(const Node& node) {
  const std::size_t text = node.key.size() + std::get<std::string>(node.value).size();
  auto total = static_cast<std::int64_t>(1 + text / sizeof(Node));
  for (const Node& child : node.children) total += weight(child);
  return total;
}

int depth(const Node& node) {
  int deepest = 0;
  for (const Node& child : node.children) deepest = std::max(deepest, depth(child));
  return deepest + 1;
}

constexpr std::string_view no_break_space = "\u00A0";
constexpr const char* no_break_cause =
    "has a no-break space (U+00A0), which YAML takes for a letter; type a plain space in its place";

// Whether a no-break space stands where YAML needs a plain one. Elsewhere in a text it is allowed,
// since a file's name may hold one.
bool hides_a_no_break_space(const std::string& plain_text) {
  const std::size_t at = plain_text.find(no_break_space);
  if (at == std::string::npos) return false;
  const std::size_t after = at + no_break_space.size();
  return at == 0 || contains(":,-", plain_text.substr(at - 1, 1)) || after == plain_text.size() ||
         plain_text[after] == '#';
}

// Names a tab or a no-break space on the line of a syntax error, which yaml-cpp's message does not.
void refuse_invisible_blanks(const std::string& text, const Origin& origin) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; number <= origin.line; ++number) std::getline(lines, line);
  const std::size_t indent = line.find_first_not_of(" \t\r");
  if (indent != std::string::npos && line.find('\t') < indent)
    throw InputError(origin, "is indented with a tab, which YAML forbids; use spaces");
  if (contains(line, no_break_space)) throw InputError(origin, no_break_cause);
}

// Builds from the parser's events: YAML::Node would hide repeated keys and take far more memory.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string source) : source_(std::move(source)) {}

  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    place(at(mark, Node{}), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool is_plain = tag == "?";
    if (is_plain && hides_a_no_break_space(value)) fail(mark.line + 1, no_break_cause);
    place(at(mark, Node::of(value)), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto anchored = anchors_.find(anchor);
    if (anchored == anchors_.end())
      fail(mark.line + 1, "an alias may not stand inside its own anchor");
    require_depth(mark, depth(anchored->second));
    place(counted_copy(anchored->second, mark.line + 1), YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, Node::Kind::list, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, Node::Kind::map, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;
    std::map<std::string, int> key_lines;
    std::list<Node> merged;
  };

  [[noreturn]] void fail(int line, const std::string& cause) const {
    throw InputError({source_, line}, cause);
  }

  static Node at(const YAML::Mark& mark, Node node) {
    node.line = mark.line + 1;
    return node;
  }

  Node counted_copy(const Node& node, int line) {
    copied_ += weight(node);
    if (copied_ > limits::yaml_aliased_nodes)
      fail(line, fmt::format("aliases expand to more than the limit of {} values",
                             limits::yaml_aliased_nodes));
    return node;
  }

  void require_depth(const YAML::Mark& mark, int more) const {
    if (static_cast<int>(open_.size()) + more > limits::yaml_depth)
      fail(mark.line + 1, fmt::format("nested deeper than the limit of {}", limits::yaml_depth));
  }

  void open(const YAML::Mark& mark, Node::Kind kind, YAML::anchor_t anchor) {
    require_depth(mark, 1);
    open_.push_back({at(mark, Node::empty(kind)), anchor, {}, {}, {}});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (Node& defaults : done.merged) {
      if (defaults.kind != Node::Kind::map)
        fail(defaults.line, "'<<' takes a map, or a list of maps");
      for (Node& entry : defaults.children)
        if (done.key_lines.emplace(entry.key, entry.line).second)
          done.node.children.push_back(std::move(entry));
    }
    place(std::move(done.node), done.anchor);
  }

  void place(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = counted_copy(node, node.line);
    if (!open_.empty()) {
      place_in(open_.back(), std::move(node));
    } else if (node.kind != Node::Kind::null) {
      if (root_.kind != Node::Kind::null)
        fail(node.line, "a case file holds one YAML document, and this is a second");
      root_ = std::move(node);
    }
  }

  void place_in(Open& parent, Node node) const {
    if (parent.node.kind == Node::Kind::list) {
      parent.node.children.push_back(std::move(node));
      return;
    }
    if (!parent.key) {
      if (node.kind != Node::Kind::scalar) fail(node.line, "a key must be plain text");
      parent.key = std::move(node);
      return;
    }
    const std::string key = lower_case(std::get<std::string>(parent.key->value));
    node.line = parent.key->line;
    parent.key.reset();
    const auto [first, is_new] = parent.key_lines.emplace(key, node.line);
    if (!is_new)
      fail(node.line,
           fmt::format("key {} is repeated; it is also on line {}", excerpt(key), first->second));
    if (key != "<<")
      parent.node.add(key, std::move(node));
    else if (node.kind == Node::Kind::list)
      parent.merged = std::move(node.children);
    else
      parent.merged.push_back(std::move(node));
  }

  std::string source_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::int64_t copied_ = 0;
};

void forget_lines(Node& node) {
  node.line = 0;
  for (Node& child : node.children) forget_lines(child);
}

bool says(const Node* node, const std::string& name) {
  return node != nullptr && node->kind == Node::Kind::scalar &&
         lower_case(std::get<std::string>(node->value)) == name;
}

Node& list_entry(Node& list, const std::string& name, const Origin& origin) {
  for (const char* key : {"label", "name"})
    for (Node& entry : list.children)
      if (says(entry.find(key), name)) return entry;
  const std::optional<Wide> position = parse_whole(name);
  if (!position && !list.children.empty() &&
      list.children.front().find("name") != nullptr) {  // a workload or strategy more
    Node& entry = list.children.emplace_back(Node::empty(Node::Kind::map));
    entry.add("name", Node::of(name));
    return entry;
  }
  if (!position || *position < 0 || *position >= static_cast<Wide>(list.children.size()))
    throw InputError(origin, "the list has no entry " + excerpt(name));
  return *std::next(list.children.begin(), static_cast<std::ptrdiff_t>(*position));
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.kind == Node::Kind::null) {
    out << YAML::Null;
  } else if (node.kind == Node::Kind::scalar) {
    out << scalar_text(node.value);
  } else {
    const bool is_map = node.kind == Node::Kind::map;
    out << (depth(node) <= 2 ? YAML::Flow : YAML::Block)
        << (is_map ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& child : node.children) emit(is_map ? out << child.key : out, child);
    out << (is_map ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Node Node::of(Scalar value) {
  Node node = empty(Kind::scalar);
  node.value = std::move(value);
  return node;
}

Node Node::empty(Kind kind) {
  Node node;
  node.kind = kind;
  return node;
}

Node* Node::find(std::string_view name) {
  for (Node& child : children)
    if (kind == Kind::map && child.key == name) return &child;
  return nullptr;
}

Node& Node::add(std::string name, Node child) {
  child.key = std::move(name);
  return children.emplace_back(std::move(child));
}

Node& Node::set(const std::string& name, Node child) {
  Node* present = find(name);
  if (present == nullptr) return add(name, std::move(child));
  child.key = name;
  return *present = std::move(child);
}

void write_yaml(std::ostream& out, const Node& document) {
  YAML::Emitter emitter(out);
  emit(emitter, document);
  out << '\n';
}

void rebase_paths(Node& document, const std::filesystem::path& from,
                  const std::filesystem::path& to) {
  for (Node& child : document.children) rebase_paths(child, from, to);
  if (!document.is_path) return;
  const std::filesystem::path path = std::get<std::string>(document.value);
  if (path.is_relative())
    document.value = std::filesystem::proximate(std::filesystem::absolute(from / path),
                                                std::filesystem::absolute(to / "."))
                         .string();
}

Node parse_yaml(std::string text, const std::string& source) {
  // YAML lets a lone carriage return end a line, but yaml-cpp does not.
  for (std::size_t n = 0; n < text.size(); ++n)
    if (text[n] == '\r' && text[n + 1] != '\n') text[n] = '\n';
  std::istringstream stream(text);
  TreeBuilder builder(source);
  try {
    // yaml-cpp yields empty documents for ever after a stray comma.
    constexpr int most_documents = 8;
    YAML::Parser parser(stream);
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents)
      if (documents == most_documents)
        throw InputError({source}, "not valid YAML: stray text after the document");
  } catch (const YAML::Exception& error) {
    refuse_invisible_blanks(text, {source, error.mark.line + 1});
    throw InputError({source, error.mark.line + 1}, "not valid YAML: " + error.msg);
  }
  return builder.take_root();
}

void apply_override(Node& root, const std::string& assignment) {
  const Origin origin{"--set " + assignment};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0)
    throw InputError(origin, "expected dotted.key=value");

  Node* node = &root;
  std::istringstream path(lower_case(assignment.substr(0, equals)));
  int steps = 0;
  for (std::string name; std::getline(path, name, '.');) {
    if (++steps > limits::yaml_depth) throw InputError(origin, "the key has too many parts");
    if (node->kind == Node::Kind::list) {
      node = &list_entry(*node, name, origin);
      continue;
    }
    node->kind = Node::Kind::map;
    Node* child = node->find(name);
    node = child != nullptr ? child : &node->add(name, {});
  }
  Node value = parse_yaml(assignment.substr(equals + 1), origin.source);
  forget_lines(value);
  value.key = node->key;
  if (value.kind == Node::Kind::map && value.find("name") == nullptr &&
      node->find("name") != nullptr)
    value.add("name", *node->find("name"));
  *node = std::move(value);
}

}  // namespace partita
