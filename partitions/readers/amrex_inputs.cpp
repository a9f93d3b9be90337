// Level 0 of an AMReX inputs file, cut as AmrMesh::MakeBaseGrids cuts it for one rank.
#include <fmt/format.h>

#include "partitions/readers/formats.hpp"
#include "partitions/readers/parameters.hpp"
#include "partitions/whole_number.hpp"

namespace partita::detail {
namespace {

namespace fs = std::filesystem;

// Up to a # that is not between quotation marks.
std::string_view without_comment(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') quoted = !quoted;
    if (line[at] == '#' && !quoted) return line.substr(0, at);
  }
  return line;
}

// As ParmParse reads them: a word before an = is a name, and its values run to the next name.
std::vector<Parameter> definitions_in(std::string_view text, const std::string& source) {
  std::vector<Parameter> definitions;
  const auto add_values = [&](std::string_view values) {
    if (!definitions.empty()) definitions.back().value.append(" ").append(values);
  };
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = without_comment(take_line(text));
    for (std::size_t equals = 0; (equals = line.find('=')) < line.find('"');) {
      const std::string_view before = trimmed(line.substr(0, equals));
      const std::size_t name = before.find_last_of(blanks) + 1;
      add_values(before.substr(0, name));
      definitions.push_back({std::string(before.substr(name)), "", {source, number}});
      line.remove_prefix(equals + 1);
    }
    add_values(line);
  }
  return definitions;
}

std::vector<std::string_view> values_of(const Parameter& parameter) {
  return words_of(parameter.value, " \t\v\f(),[]\"\\");
}

class AmrexInputs {
 public:
  AmrexInputs(std::string_view text, const std::string& source,
              const std::vector<DeckChange>& changes)
      : source_(source) {
    add(text, source);
    for (const DeckChange& change : changes) parameters_.change(change);
  }

  LayoutFile read() && {
    // Small programs that have no AmrMesh often use the same names without the prefix.
    const bool has_amr_mesh = parameters_.find("amr.n_cell") != nullptr;
    const std::string prefix = has_amr_mesh ? "amr." : "";
    const Parameter* n_cell = parameters_.find(prefix + "n_cell");
    if (n_cell == nullptr)
      throw InputError(
          {source_},
          "holds 'key = value' parameters, but no mesh: it has neither amr.n_cell nor a "
          "<mesh> section. Give the inputs file or deck that has one, or the code's output");
    const Point cells = read_cells(*n_cell, has_amr_mesh);
    const Point longest = read_sizes(prefix + "max_grid_size", dimensions_ == 3 ? 32 : 128);
    if (dimensions_ == 3 && parameters_.keys_from(prefix + "max_grid_size").empty())
      note({source_},
           "max_grid_size is not given, so it is ASSUMED to be 32, as in AMReX's CPU "
           "builds; its GPU builds take 64: --set " +
               prefix + "max_grid_size=64");
    if (has_amr_mesh) require_blocking_factor(cells, longest, *n_cell);

    file_.layout = Layout(dimensions_);
    file_.layout.level(0).domain = box_of_size(cells);
    add_boxes(cells, longest, has_amr_mesh, n_cell->origin);
    if (const Parameter* periodic = find_either("geometry.is_periodic", "is_periodic")) {
      auto& wraps = file_.layout.mesh().periodic.emplace();
      for (int axis = 0; axis < dimensions_; ++axis) wraps[axis] = whole(*periodic, axis, 0) != 0;
    }
    const Parameter* max_level = parameters_.find("amr.max_level");
    if (max_level != nullptr && whole(*max_level, 0, -1) > 0)
      note(max_level->origin,
           "this is level 0 only; finer levels depend on the solution, so give a "
           "plotfile or a checkpoint for them");
    parameters_.require_changes_used();
    file_.format = "an AMReX inputs file";
    file_.block_keys.sides = size_keys(prefix + "max_grid_size");
    return std::move(file_);
  }

 private:
  const Parameter* find_either(const std::string& key, const std::string& other) {
    const Parameter* found = parameters_.find(key);
    return found != nullptr ? found : parameters_.find(other);
  }

  void add(std::string_view text, const std::string& source) {
    for (Parameter& definition : definitions_in(text, source)) {
      if (definition.key != "FILE") {
        parameters_.set(std::move(definition));
        continue;
      }
      constexpr std::size_t most_includes = 64;
      if (file_.files.size() == most_includes) definition.fail("includes files without end");
      const auto name = words_of(trimmed(definition.value), "\"");
      const fs::path included = fs::path(source_).parent_path() / (name.empty() ? "" : name[0]);
      std::error_code ignored;
      if (!fs::is_regular_file(included, ignored))
        definition.fail(fmt::format("names '{}', which is not a file", included.string()));
      file_.files.push_back(included);
      add(read_text(included, 1), included.string());
    }
    Scanner lines(text, source);
    if (lines.skip_past("#if AMREX_SPACEDIM") ||
        (lines = Scanner(text, source)).skip_past("#if (AMREX_SPACEDIM"))
      note(lines.origin(), "#if is taken as a comment, so a name's last value counts");
  }

  // WarpX and others name numbers in my_constants.
  std::int64_t whole(const Parameter& parameter, std::size_t position, std::int64_t least) {
    const auto values = values_of(parameter);
    if (position >= values.size())
      parameter.fail(fmt::format("needs {} values, but has {}", position == 0 ? 1 : dimensions_,
                                 values.size()));
    std::string_view value = values[position];
    const bool plain = std::all_of(values.begin(), values.end(), [](std::string_view word) {
      return word.size() > 1 || std::isalnum(static_cast<unsigned char>(word[0])) != 0;
    });
    if (!parse_whole(value))
      if (const Parameter* constant = parameters_.find("my_constants." + std::string(value)))
        value = trimmed(constant->value);
    if (!plain || !parse_whole(value))
      parameter.fail(
          fmt::format("must be whole numbers, not {}; formulas are not worked out, so give "
                      "them with --set 'layout.deck.{}=...'",
                      excerpt(trimmed(parameter.value)), parameter.key));
    return whole_within(value, least, limits::index, parameter.key, parameter.origin);
  }

  Point read_cells(const Parameter& n_cell, bool has_amr_mesh) {
    const std::size_t given = values_of(n_cell).size();
    const bool is_cube = given == 1 && !has_amr_mesh;
    const Parameter* dims = parameters_.find("geometry.dims");
    dimensions_ = is_cube ? 3 : static_cast<int>(std::clamp<std::size_t>(given, 1, 3));
    if (dims != nullptr)
      dimensions_ =
          contains(dims->value, "RZ")
              ? 2
              : static_cast<int>(whole_within(trimmed(dims->value), 1, 3, dims->key, dims->origin));
    else if (is_cube)
      note(n_cell.origin,
           "n_cell is one number, so the domain is ASSUMED to be a cube; for a "
           "square, give --set geometry.dims=2");
    Point cells{1, 1, 1};
    for (int axis = 0; axis < dimensions_; ++axis)
      cells[axis] = whole(n_cell, is_cube ? 0 : axis, 1);
    require_valid(box_of_size(cells), dimensions_, n_cell.origin);
    return cells;
  }

  // Several values are one for each level. A name that ends in _x, _y or _z is for one axis.
  Point read_sizes(const std::string& key, std::int64_t fallback) {
    Point sizes{1, 1, 1};
    for (int axis = 0; axis < dimensions_; ++axis) {
      const Parameter* for_all = parameters_.find(key);
      const Parameter* for_axis = parameters_.find(key + '_' + "xyz"[axis]);
      const Parameter* given = for_axis != nullptr ? for_axis : for_all;
      sizes[axis] = given != nullptr ? whole(*given, 0, 1) : fallback;
    }
    return sizes;
  }

  // Those that set every axis, since an axis' own key overrides the one for all.
  std::vector<std::string> size_keys(const std::string& key) const {
    if (parameters_.keys_from(key + '_').empty()) return {key};
    std::vector<std::string> keys(dimensions_, key + '_');
    for (int axis = 0; axis < dimensions_; ++axis) keys[axis] += "xyz"[axis];
    return keys;
  }

  // It takes no part in cutting level 0, but AMReX stops if the sizes are not multiples of it.
  void require_blocking_factor(const Point& cells, const Point& longest, const Parameter& n_cell) {
    const Point factor = read_sizes("amr.blocking_factor", 8);
    const Parameter* check = parameters_.find("amr.check_input");
    if (check != nullptr &&
        (contains(check->value, "0") || contains(lower_case(check->value), "f")))
      return;
    for (int axis = 0; axis < dimensions_; ++axis) {
      // A code may have a default of its own, so only a stated factor can refuse a file.
      const bool stated = !parameters_.keys_from("amr.blocking_factor").empty();
      if (stated && cells[axis] % factor[axis] != 0 && cells[axis] > 1)
        n_cell.fail(fmt::format("is {} along {}, which amr.blocking_factor, {}, does not divide",
                                cells[axis], "xyz"[axis], factor[axis]));
      if (stated && longest[axis] % factor[axis] != 0 && longest[axis] < cells[axis])
        note(n_cell.origin,
             fmt::format("amr.blocking_factor, {}, does not divide the largest box's "
                         "side, {}, along {}; AMReX may refuse that",
                         factor[axis], longest[axis], "xyz"[axis]));
    }
  }

  void add_boxes(const Point& cells, const Point& longest, bool has_amr_mesh,
                 const Origin& origin) {
    // BoxList::maxSize cuts in units of the largest power of 2 that divides both lengths.
    Point unit{};
    Point units{};
    Point pieces{};
    for (int axis = 0; axis < 3; ++axis) {
      unit[axis] = has_amr_mesh && cells[axis] % 2 == 0 && longest[axis] > 1 ? 2 : 1;
      std::int64_t most = longest[axis] / unit[axis];
      for (units[axis] = cells[axis] / unit[axis]; most % 2 == 0 && units[axis] % 2 == 0;
           most /= 2) {
        units[axis] /= 2;
        unit[axis] *= 2;
      }
      pieces[axis] = ceil_div(units[axis], most);
    }
    require_partitions_within_limit(box_of_size(pieces).volume(), origin);
    const auto start = [&](int axis, std::int64_t piece) {
      const std::int64_t longer = units[axis] % pieces[axis];
      return unit[axis] * (piece * (units[axis] / pieces[axis]) + std::min(piece, longer));
    };
    for_each_point(box_of_size(pieces), [&](const Point& piece) {
      Box box;
      for (int axis = 0; axis < 3; ++axis) {
        box.lo[axis] = start(axis, piece[axis]);
        box.hi[axis] = start(axis, piece[axis] + 1) - 1;
      }
      file_.layout.add(box, 0, origin);
    });
  }

  void note(const Origin& origin, const std::string& text) {
    file_.warnings.push_back(origin.text() + ": " + text);
  }

  std::string source_;
  Parameters parameters_;
  LayoutFile file_;
  int dimensions_ = 3;
};

}  // namespace

LayoutFile read_amrex_inputs(std::string_view text, const std::string& source,
                             const std::vector<DeckChange>& changes) {
  return AmrexInputs(text, source, changes).read();
}

}  // namespace partita::detail
