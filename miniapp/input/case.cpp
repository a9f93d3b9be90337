#include "miniapp/input/case.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "miniapp/backend/machine.hpp"
#include "miniapp/input/layout_source.hpp"
#include "miniapp/strategies/recipes.hpp"
#include "partitions/text/scanner.hpp"

namespace partita {
namespace {

constexpr int most_rebuild_period = 256;

Node list_of(const Names& names) {
  Node list = Node::empty(Node::Kind::list);
  for (const std::string& name : names) list.children.push_back(Node::of(name));
  return list;
}

// A workload or strategy as a case may give it: `name`, `{name: n, label: l, ...}`, or `name:
// {...}`.
struct Mention {
  std::string name;
  std::string label;
  Options options;
};

std::string given_options(const Node& map) {
  std::string text;
  for (const Node& option : map.children)
    if (!option.read && option.kind == Node::Kind::scalar)
      text += fmt::format("-{}={}", option.key, std::get<std::string>(option.value));
  return text;
}

Node with_name(const std::string& name, Node options) {
  if (options.kind == Node::Kind::null) options.kind = Node::Kind::map;
  Node& entry = options.children.emplace_front(Node::of(name));
  entry.key = "name";
  entry.line = options.line;
  return options;
}

// Rewrites every form as a list of maps with a name.
void normalise(Node& list) {
  if (list.kind == Node::Kind::null) return;
  const bool is_one_entry = list.kind == Node::Kind::scalar || list.find("name") != nullptr;
  const bool keyed_by_name = list.kind == Node::Kind::map && !is_one_entry;
  if (is_one_entry) list.children = {list};
  list.kind = Node::Kind::list;
  for (Node& item : list.children) {
    if (keyed_by_name) {
      item = with_name(item.key, item);
    } else if (item.kind == Node::Kind::scalar && item.children.empty()) {
      item.kind = Node::Kind::map;
      item = with_name(std::get<std::string>(item.value), item);
    } else if (item.kind == Node::Kind::map && item.children.size() == 1 &&
               item.find("name") == nullptr) {
      item = with_name(item.children.front().key, item.children.front());
    }
  }
}

// An entry with a list of batches becomes an entry for each.
void expand_batches(Node& strategies) {
  for (auto entry = strategies.children.begin(); entry != strategies.children.end();) {
    const Node* batches = entry->find("batch");
    if (batches == nullptr || batches->kind != Node::Kind::list || batches->children.empty()) {
      ++entry;
      continue;
    }
    for (const Node& batch : batches->children) {
      Node& one = *strategies.children.insert(entry, *entry);
      one.set("batch", batch);
      const Node* label = one.find(one.find("label") != nullptr ? "label" : "name");
      if (label != nullptr && label->kind == Node::Kind::scalar && batch.kind == Node::Kind::scalar)
        one.set("label", Node::of(std::get<std::string>(label->value) +
                                  "-batch=" + std::get<std::string>(batch.value)))
            .line = batch.line;
    }
    entry = strategies.children.erase(entry);
  }
}

// A name that stands more than once is labelled with the options that it was given.
std::vector<Mention> mentions_in(const Setting& list, const Names& known) {
  std::vector<Mention> mentions;
  std::multiset<std::string> names;
  for (const Setting& item : list.items()) {
    Options options = item.options();
    const std::string name = options.required("name").choice(known);
    names.insert(name);
    mentions.push_back({name, name, options});
  }
  std::set<std::string> labels;
  for (Mention& mention : mentions) {
    const Setting& whole = mention.options.whole_map();
    if (const auto label = mention.options.find("label"))
      mention.label = label->text();
    else if (names.count(mention.name) > 1)
      mention.label += given_options(whole.node());
    if (mention.label.empty() || mention.label.find('/') != std::string::npos)
      whole.fail("needs a label that is not empty and has no '/'");
    if (!labels.insert(mention.label).second)
      whole.fail(fmt::format("has {} twice; give each its own label", excerpt(mention.label)));
  }
  return mentions;
}

template <class Recipe>
const CatalogueEntry<Recipe>& entry_for(const std::vector<CatalogueEntry<Recipe>>& entries,
                                        const Mention& mention) {
  return *std::find_if(entries.begin(), entries.end(),
                       [&](const auto& entry) { return entry.name == mention.name; });
}

WorkloadChoice read_workload(Mention& mention, const Catalogue& catalogue, LayoutFile& file) {
  const CatalogueEntry<WorkloadRecipe>& entry = entry_for(catalogue.workloads, mention);
  if (entry.take_defaults)
    for (const std::string& note : entry.take_defaults(mention.options, file.layout))
      file.warnings.push_back(mention.label + ": " + note);
  // Read before the braces below: GCC 12 unwinds wrongly from a throw among nested aggregates.
  ShapeSweep sweep = read_shapes(mention.options);
  WorkloadRecipe recipe = entry.read(mention.options);
  mention.options.finish();
  LaunchShape tuned_only = sweep.shapes.front();
  tuned_only.instances = 0;
  if (!recipe.runs(KernelKind::tuned) && !tuned_only.given().empty())
    mention.options.required("shape").fail(
        "is for the tuned kernel, apart from 'instances'; leave it out, or give kernel: both");
  Node options = mention.options.whole_map().node();
  options.children.remove_if(
      [](const Node& option) { return option.key == "name" || option.key == "label"; });
  return {mention.name, mention.label, std::move(options), std::move(sweep), std::move(recipe)};
}

StrategyChoice read_strategy(Mention& mention, const Catalogue& catalogue) {
  StrategyChoice choice{mention.name, mention.label,
                        entry_for(catalogue.strategies, mention).read(mention.options)};
  choice.rebuild =
      mention.options.count_unless("rebuild", "never", most_rebuild_period).value_or(0);
  if (choice.rebuild > 0)
    for (StrategyFactory& candidate : choice.recipe.candidates)
      candidate = rebuilding(candidate, choice.recipe.tables, choice.rebuild);
  mention.options.finish();
  return choice;
}

std::vector<Policy> read_policies(const Setting& list) {
  std::vector<Policy> policies;
  for (const Setting& item : list.items()) {
    const auto policy = static_cast<Policy>(item.position(policy_names()));
    if (std::count(policies.begin(), policies.end(), policy) > 0)
      item.fail("has " + excerpt(name_of(policy)) + " twice");
    policies.push_back(policy);
  }
  return policies;
}

MeasureOptions read_measure(Options options) {
  const auto count = [&](const char* key) {
    return options.count_unless(key, "auto", 1'000'000).value_or(0);
  };
  const MeasureOptions measure{count("samples"), count("steps"),
                               options.get("phases", Node::of(true)).flag(),
                               options.get("levels", Node::of(true)).flag(),
                               options.get("early_stop", Node::of(true)).flag()};
  options.finish();
  return measure;
}

// The codes' own habits, such as meshblock/nx1=32 and amr.max_grid_size=64, change the deck.
std::string with_deck_prefix(const std::string& assignment) {
  return is_deck_key(assignment) ? "layout.deck." + assignment : assignment;
}

// These are the defaults of each code's par_for. On a CPU, Parthenon and Athena++ give whole blocks
// to each core, and vectorise the loop over i.
std::optional<OwnPattern> pattern_of(DeckCode code) {
  constexpr PatternAndPolicy flat{Pattern::padded, Policy::range};
  constexpr PatternAndPolicy mdrange{Pattern::padded, Policy::mdrange};
  constexpr PatternAndPolicy whole_boxes{Pattern::box_loop, Policy::range};
  const bool gpu = build().gpu;
  if (code == DeckCode::athenak) return OwnPattern{"AthenaK", flat};
  if (code == DeckCode::parthenon) return OwnPattern{"Parthenon", gpu ? flat : whole_boxes};
  if (code == DeckCode::kharma) return OwnPattern{"KHARMA", gpu ? flat : mdrange};
  return gpu ? std::nullopt : std::optional(OwnPattern{"Athena++", whole_boxes});
}

bool is_yaml(const std::filesystem::path& input) {
  const std::string extension = lower_case(input.extension().string());
  if (extension == ".yaml" || extension == ".yml" || extension == ".json") return true;
  std::string start(1 << 16, '\0');
  std::ifstream(input).read(start.data(), static_cast<std::streamsize>(start.size()));
  if (starts_with(start, "\xEF\xBB\xBF")) start.erase(0, 3);
  for (Scanner lines(start, input.string()); !lines.at_end();) {
    const std::string line = lower_case(lines.rest_of_line());
    const std::size_t key = line.find("layout:");
    if (key == std::string::npos) continue;
    const std::string_view before = trimmed(std::string_view(line).substr(0, key));
    if (!before.empty() && before.back() != '{' && before.back() != ',') continue;
    const std::string_view value = trimmed(std::string_view(line).substr(key + 7));
    if (value.empty() || value[0] == '{' || value[0] == '#') return true;
  }
  return false;
}

}  // namespace

Case resolve_case(Node document, const std::filesystem::path& input,
                  const std::vector<std::string>& overrides, const Catalogue& catalogue) {
  Case result;
  result.source = input.string();
  if (document.kind == Node::Kind::null)
    throw InputError({result.source, 1}, "is empty; a case needs at least 'layout'");
  Options root = Setting(document, "", result.source).options();

  // Filled in first, so that --set workloads.sieve.to=1e6 changes one default and keeps the others.
  if (document.find("workloads") == nullptr)
    document.add("workloads", list_of(names_in(catalogue.workloads, true)));
  if (document.find("strategies") == nullptr)
    document.add("strategies", list_of(names_in(catalogue.strategies, true)));
  const auto normalise_lists = [&] {
    for (const char* key : {"workloads", "strategies"}) normalise(*document.find(key));
  };
  normalise_lists();
  for (const std::string& assignment : overrides) {
    apply_override(document, with_deck_prefix(assignment));
    normalise_lists();
  }
  expand_batches(*document.find("strategies"));

  const Setting workloads = root.required("workloads");
  const Setting strategies = root.required("strategies");
  result.policies = read_policies(root.get("policies", list_of(policy_names())));
  result.instances = root.integer("instances", 4, 1, most_instances);
  result.measure = read_measure(root.get("measure", {}).options());
  result.measure.clock = catalogue.clock;
  Options layout = root.required("layout").options();
  const Options ranks = root.get("ranks", {}).options();
  root.finish();
  std::vector<Mention> workload_mentions = mentions_in(workloads, names_in(catalogue.workloads));
  for (Mention& mention : mentions_in(strategies, names_in(catalogue.strategies)))
    result.strategies.push_back(read_strategy(mention, catalogue));

  const Selection selection(layout, input.parent_path());
  LayoutFile file = read_layout_source(layout, input.parent_path());
  for (Mention& mention : workload_mentions)
    result.workloads.push_back(read_workload(mention, catalogue, file));

  const auto has_halos = [](const auto& choice) { return bool(choice.recipe.outline); };
  const Selection::Halos halos{
      std::any_of(result.workloads.begin(), result.workloads.end(), has_halos),
      std::all_of(result.workloads.begin(), result.workloads.end(), has_halos)};
  Selection::Selected selected = selection.apply(std::move(file.layout), ranks, halos);
  result.layout = std::move(selected.layout);
  result.deal = selected.deal;
  result.layout_format = file.format;
  result.leaves_only = file.leaves_only;
  result.block_keys = file.block_keys;
  if (file.code) result.own_pattern = pattern_of(*file.code);
  result.files = std::move(file.files);
  result.files.insert(result.files.end(), selected.mappings.begin(), selected.mappings.end());
  if (std::count(result.files.begin(), result.files.end(), input) == 0)
    result.files.push_back(input);
  result.warnings = std::move(file.warnings);
  result.resolved = std::move(document);
  return result;
}

Case read_case(const std::filesystem::path& input, const std::vector<std::string>& overrides,
               const Catalogue& catalogue) {
  std::error_code error;
  if (!std::filesystem::exists(input, error))
    throw InputError({input.string()}, error ? error.message() : "no such file or folder");
  if (is_yaml(input))
    return resolve_case(parse_yaml(read_text(input, limits::yaml_megabytes), input.string()), input,
                        overrides, catalogue);

  const std::filesystem::path path = input.has_filename() ? input : input.parent_path();
  Node document = Node::empty(Node::Kind::map);
  document.add("layout", Node::empty(Node::Kind::map))
      .add("file", Node::of(path.filename().string()));
  return resolve_case(std::move(document), path, overrides, catalogue);
}

}  // namespace partita
