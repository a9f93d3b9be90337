// Level 0 of an AMReX inputs file, cut as AMReX, or a code with rules of its own, cuts it for one
// rank.
#include <fmt/format.h>

#include "partitions/readers/formats.hpp"
#include "partitions/readers/parm_parse.hpp"

namespace partita::detail {
namespace {

enum class AmrexCode { plain, warpx, erf, remora, hipace };

AmrexCode amrex_code_of(const Parameters& given) {
  if (given.has_keys_from("hipace.")) return AmrexCode::hipace;
  if (given.has_keys_from("erf.")) return AmrexCode::erf;
  if (given.has_keys_from("remora.")) return AmrexCode::remora;
  for (const char* start : {"warpx.", "boundary.field_", "algo.maxwell_solver"})
    if (given.has_keys_from(start)) return AmrexCode::warpx;
  return AmrexCode::plain;
}

// Small programs that have no AmrMesh often use the same names without the prefix.
std::string mesh_prefix(const Parameters& given) {
  return given.peek("amr.n_cell") != nullptr ? "amr." : "";
}

struct Dimensions {
  int count;
  const Parameter* from;  // null if the file does not say
};

// A build ignores values beyond its dimensions, and stops if a list has too few.
Dimensions dimensions_of(Parameters& given) {
  if (const Parameter* dims = given.find("geometry.dims")) {
    const std::map<std::string, int> known{{"1", 1},  {"2", 2},         {"3", 3},
                                           {"RZ", 2}, {"RCYLINDER", 1}, {"RSPHERE", 1}};
    const auto entry = known.find(ParmParse::word(*dims, 0));
    if (entry == known.end()) dims->refuse("must be 1, 2, 3, RZ, RCYLINDER or RSPHERE");
    return {entry->second, dims};
  }
  Dimensions least{3, nullptr};
  for (const char* key : {"amr.n_cell", "n_cell", "geometry.prob_lo", "geometry.prob_hi",
                          "geometry.prob_extent", "geometry.is_periodic"}) {
    const Parameter* list = given.peek(key);
    const auto count = list != nullptr ? static_cast<int>(ParmParse::values_of(*list).size()) : 0;
    const bool is_foreign =
        key == std::string("n_cell") && (count == 1 || !mesh_prefix(given).empty());
    if (count > 0 && count < least.count && !is_foreign) least = {count, list};
  }
  return least;
}

// The lengths of the pieces along one axis, which differ by at most one `unit`.
struct Cut {
  std::int64_t unit;
  std::int64_t units;
  std::int64_t pieces;

  std::int64_t start(std::int64_t piece) const {
    return unit * (piece * (units / pieces) + std::min(piece, units % pieces));
  }

  // BoxList::maxSize cuts in units of the largest power of 2 that divides both lengths. AmrMesh
  // first halves an even length.
  static Cut by_max_size(std::int64_t cells, std::int64_t longest, bool has_amr_mesh) {
    const std::int64_t first_unit = has_amr_mesh && cells % 2 == 0 && longest > 1 ? 2 : 1;
    Cut cut{first_unit, cells / first_unit, 1};
    std::int64_t most = longest / first_unit;
    for (; most % 2 == 0 && cut.units % 2 == 0; most /= 2) cut.units /= 2, cut.unit *= 2;
    cut.pieces = ceil_div(cut.units, most);
    return cut;
  }
};

class AmrexInputs {
 public:
  AmrexInputs(ParmParse text, std::string source, bool is_for_several_builds)
      : text_(std::move(text)),
        source_(std::move(source)),
        several_builds_(is_for_several_builds) {}

  // `on_gpu` is what a GPU build would read.
  LayoutFile read(const Parameters& on_gpu) && {
    const Parameter* n_cell = given().find(prefix_ + "n_cell");
    if (n_cell == nullptr)
      throw InputError({source_},
                       "is not in a format that Partita reads: it holds 'key = value' parameters, "
                       "but neither amr.n_cell nor a <mesh> section. Give the inputs file or deck "
                       "that has one, or the code's output");
    refuse_misspelt_prefixes();
    read_cells(*n_cell);
    file_.layout = Layout(dimensions_);
    file_.layout.level(0).domain = box_of_size(cells_);
    add_boxes(cuts(*n_cell), n_cell->origin);
    file_.layout.mesh().periodic = periodic_axes();
    note_other_meshes();
    note_what_differs(on_gpu);
    given().require_changes_used();
    file_.format = "an AMReX inputs file";
    file_.files = text_.included_files();
    return std::move(file_);
  }

 private:
  Parameters& given() { return text_.parameters(); }
  bool has_own_defaults() const { return code_ == AmrexCode::erf || code_ == AmrexCode::remora; }

  std::int64_t size(const Parameter& parameter, std::size_t position) {
    const bool rounds = code_ == AmrexCode::warpx || code_ == AmrexCode::hipace;
    return text_.whole(parameter, position, 1, rounds ? Arithmetic::real : Arithmetic::whole);
  }

  std::int64_t whole_or(const std::string& key, std::int64_t fallback) {
    const Parameter* found = given().find(key);
    return found != nullptr ? text_.whole(*found, 0, -limits::index) : fallback;
  }

  // AMReX would ignore Geometry.is_periodic, or max_grid_size under [AMR].
  void refuse_misspelt_prefixes() {
    for (const std::string& key : given().keys_from("")) {
      const std::string prefix = key.substr(0, key.find('.'));
      const std::string name = key.substr(prefix.size());
      const bool is_geometry = name == ".is_periodic";
      const std::string right = is_geometry ? "geometry" : "amr";
      if ((is_geometry || starts_with(name, ".max_grid_size")) && prefix != right &&
          edit_distance(lower_case(prefix), right) <= (is_geometry ? 2 : 1) &&
          given().peek(right + name) == nullptr)
        given().peek(key)->fail(
            fmt::format("would be ignored; if {} is meant, rename it or give {}", right + name,
                        set_option(right + name, std::string(trimmed(given().peek(key)->value)))));
    }
  }

  // The key that is in force along an axis.
  std::string key_along(int axis, const std::string& key) {
    std::string own = key + '_' + "xyz"[axis];
    return given().peek(own) != nullptr ? own : key;
  }

  void read_cells(const Parameter& n_cell) {
    const Dimensions found = dimensions_of(given());
    const std::size_t listed = ParmParse::values_of(n_cell).size();
    const bool is_cube = listed == 1 && prefix_.empty();
    const bool is_stated = found.from != nullptr && found.from->key == "geometry.dims";
    dimensions_ = found.count;
    dimensions_are_assumed_ = found.from == nullptr && !has_own_defaults();
    const std::int64_t curved = dimensions_are_assumed_ ? whole_or("geometry.coord_sys", 0) : 0;
    if (curved == 1 || curved == 2) dimensions_ = curved == 1 ? 2 : 1;
    if (dimensions_are_assumed_ || (!is_stated && (several_builds_ || listed > dimensions_ + 0U)))
      file_.warn(
          n_cell.origin,
          fmt::format("the code's build sets its dimensions, and {} are ASSUMED{}; for another "
                      "build give --set geometry.dims={}",
                      dimensions_,
                      curved != 0             ? " from geometry.coord_sys"
                      : found.from != nullptr ? " from the length of " + found.from->key
                                              : "",
                      dimensions_ == 2 ? 3 : 2));
    for (int axis = 0; axis < dimensions_; ++axis) cells_[axis] = size(n_cell, is_cube ? 0 : axis);
    require_valid(box_of_size(cells_), dimensions_, n_cell.origin);
  }

  // Several values are one for each level. A name that ends in _x, _y or _z is for one axis.
  Point read_sizes(const std::string& key, std::int64_t fallback) {
    Point sizes{1, 1, 1};
    for (int axis = 0; axis < dimensions_; ++axis) {
      const Parameter* for_all = given().find(key);
      const Parameter* for_axis = given().find(key + '_' + "xyz"[axis]);
      const Parameter* stated = for_axis != nullptr ? for_axis : for_all;
      sizes[axis] = stated != nullptr ? size(*stated, 0) : fallback;
    }
    return sizes;
  }

  std::array<Cut, 3> even_cuts(const Point& pieces) const {
    return {Cut{1, cells_[0], pieces[0]}, {1, cells_[1], pieces[1]}, {1, cells_[2], pieces[2]}};
  }

  std::array<Cut, 3> cuts(const Parameter& n_cell) {
    if (code_ == AmrexCode::hipace) return even_cuts({1, 1, 1});
    if (const Parameter* ranks = given().find("warpx.numprocs")) {
      Point pieces{1, 1, 1};
      for (int axis = 0; axis < dimensions_; ++axis)
        if ((pieces[axis] = size(*ranks, axis)) > cells_[axis])
          ranks->refuse(fmt::format("has more ranks than cells along {}", "xyz"[axis]));
      return even_cuts(pieces);
    }

    const Point longest = read_max_grid_size();
    const std::int64_t uncut = whole_or("amr.no_box_split_dir", code_ == AmrexCode::erf ? 2 : -1);
    if (uncut >= dimensions_)
      given().find("amr.no_box_split_dir")->refuse("names an axis that the mesh lacks");
    const Point factor = read_sizes("amr.blocking_factor", has_own_defaults() ? 1 : 8);
    if (!prefix_.empty()) require_blocking_factor(factor, longest, uncut, n_cell);

    Point pieces{1, 1, 1};
    bool is_even = uncut >= 0;
    std::array<Cut, 3> cuts = even_cuts(pieces);
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (axis == uncut) continue;
      pieces[axis] = ceil_div(cells_[axis], longest[axis]);
      is_even = is_even && factor[axis] == 1;
      cuts[axis] = Cut::by_max_size(cells_[axis], longest[axis], !prefix_.empty());
    }
    if (code_ == AmrexCode::erf && pieces[0] * pieces[1] == 1) {
      file_.warn({source_},
                 "ERF makes one box for each rank here, and one rank is ASSUMED; for smaller "
                 "boxes give " +
                     set_option(key_along(0, "amr.max_grid_size"), "32"));
      return even_cuts({1, 1, 1});
    }
    if (code_ == AmrexCode::erf && given().peek("amr.no_box_split_dir") == nullptr)
      file_.warn({source_},
                 "today's ERF is ASSUMED, which cuts no box along z; for an older one give "
                 "--set amr.no_box_split_dir=-1");
    return is_even ? even_cuts(pieces) : cuts;
  }

  bool is_spectral_in_rz() {
    const Parameter* dims = given().find("geometry.dims");
    const Parameter* solver = given().find("algo.maxwell_solver");
    return dims != nullptr && solver != nullptr && ParmParse::word(*dims, 0) == "RZ" &&
           lower_case(ParmParse::word(*solver, 0)) == "psatd";
  }

  Point read_max_grid_size() {
    const std::string key = prefix_ + "max_grid_size";
    Point longest = read_sizes(key, has_own_defaults() ? 2048 : dimensions_ == 3 ? 32 : 128);
    // An axis' own key overrides the one for all.
    file_.block_keys.sides = {key};
    if (given().has_keys_from(key + '_')) {
      file_.block_keys.sides.assign(dimensions_, key + '_');
      for (int axis = 0; axis < dimensions_; ++axis) file_.block_keys.sides[axis] += "xyz"[axis];
    }
    const auto is_given = [&](const char* axis) { return given().peek(key + axis) != nullptr; };
    if (dimensions_ == 3 && !has_own_defaults() && !is_given("") &&
        !(is_given("_x") && is_given("_y") && is_given("_z")))
      file_.warn({source_},
                 fmt::format("max_grid_size is not given, so it is ASSUMED to be 32, as in "
                             "AMReX's CPU builds; its GPU builds take 64: --set {}=64",
                             key));
    if (is_spectral_in_rz()) {
      longest[0] = cells_[0];
      while (longest[1] > cells_[1]) longest[1] /= 2;
    }
    return longest;
  }

  // The blocking factor does not cut level 0, but AMReX stops if the sizes are not multiples of it.
  // A code may have a default of its own, so only a stated factor can refuse a file.
  void require_blocking_factor(const Point& factor, const Point& longest, std::int64_t uncut,
                               const Parameter& n_cell) {
    if (whole_or("amr.check_input", 1) == 0 || !given().has_keys_from("amr.blocking_factor") ||
        is_spectral_in_rz())
      return;
    for (int axis = 0; axis < dimensions_; ++axis) {
      // Codes on AmrCore check less than those on Amr, and only the known ones can be told.
      const bool is_exempt = code_ != AmrexCode::plain && factor[axis] > longest[axis];
      if (axis == uncut || is_exempt || cells_[axis] == 1) continue;
      if (cells_[axis] % factor[axis] != 0)
        n_cell.fail(fmt::format(
            "is {} along {}, which amr.blocking_factor, {}, does not divide; {}give {}",
            cells_[axis], "xyz"[axis], factor[axis],
            dimensions_are_assumed_ && axis > 0
                ? fmt::format("a {0}-D build needs --set geometry.dims={0}, and otherwise ", axis)
                : "",
            set_option(key_along(axis, "amr.blocking_factor"))));
      if (longest[axis] % factor[axis] != 0 && longest[axis] < cells_[axis])
        file_.warn(n_cell.origin,
                   fmt::format("amr.blocking_factor, {}, does not divide the largest box's "
                               "side, {}, along {}; AMReX may refuse that",
                               factor[axis], longest[axis], "xyz"[axis]));
    }
  }

  void add_boxes(const std::array<Cut, 3>& cuts, const Origin& origin) {
    const Box pieces = box_of_size({cuts[0].pieces, cuts[1].pieces, cuts[2].pieces});
    require_partitions_within_limit(pieces.volume(), origin);
    for_each_point(pieces, [&](const Point& piece) {
      Box box;
      for (int axis = 0; axis < 3; ++axis) {
        box.lo[axis] = cuts[axis].start(piece[axis]);
        box.hi[axis] = cuts[axis].start(piece[axis] + 1) - 1;
      }
      file_.layout.add(box, 0, origin);
    });
  }

  std::optional<std::array<bool, 3>> periodic_axes() {
    std::array<bool, 3> wraps{};
    if (const Parameter* across =
            code_ == AmrexCode::hipace ? given().find("boundary.field") : nullptr) {
      wraps[0] = wraps[1] = lower_case(ParmParse::word(*across, 0)) == "periodic";
      return wraps;
    }
    if (code_ == AmrexCode::warpx && add_warpx_boundaries(wraps)) return wraps;
    const Parameter* periodic = given().find("geometry.is_periodic");
    if (periodic == nullptr && prefix_.empty()) periodic = given().find("is_periodic");
    if (periodic == nullptr) return std::nullopt;
    for (int axis = 0; axis < dimensions_; ++axis)
      wraps[axis] = text_.whole(*periodic, axis, 0) != 0;
    return wraps;
  }

  // An axis wraps if it does for the fields or for the particles. False if no boundary is given.
  bool add_warpx_boundaries(std::array<bool, 3>& wraps) {
    static const std::vector<std::string> kinds{"periodic",
                                                "pml",
                                                "pec",
                                                "pmc",
                                                "neumann",
                                                "damped",
                                                "absorbing_silver_mueller",
                                                "none",
                                                "open",
                                                "pec_insulator",
                                                "absorbing",
                                                "reflecting",
                                                "thermal",
                                                "default"};
    const auto is_periodic = [](const Parameter& side, int axis) {
      const std::string kind = lower_case(ParmParse::word(side, axis));
      if (std::count(kinds.begin(), kinds.end(), kind) == 0)
        side.refuse(fmt::format("has {}, which WarpX does not know; {}", excerpt(kind),
                                suggestion(kind, kinds)));
      return kind == "periodic";
    };
    bool is_given = false;
    for (const std::string name : {"boundary.field", "boundary.particle"}) {
      const Parameter* low = given().find(name + "_lo");
      const Parameter* high = given().find(name + "_hi");
      if (low == nullptr && high == nullptr) continue;
      is_given = true;
      for (int axis = 0; axis < dimensions_; ++axis) {
        const bool periodic = is_periodic(low != nullptr ? *low : *high, axis);
        if (high != nullptr && is_periodic(*high, axis) != periodic)
          high->refuse(
              fmt::format("and {} disagree on whether axis {} is periodic", low->key, axis + 1));
        wraps[axis] = wraps[axis] || periodic;
      }
    }
    return is_given;
  }

  void note_other_meshes() {
    for (const char* key : {"amr.restart", "erf.restart"})
      if (const Parameter* restart = given().peek(key))
        file_.warn(restart->origin,
                   "the run restarts, and its checkpoint is ASSUMED to have these boxes; give the "
                   "checkpoint itself to be sure");
    const Parameter* max_level = given().find("amr.max_level");
    if (max_level != nullptr && text_.whole(*max_level, 0, -1) > 0)
      file_.warn(max_level->origin,
                 "this is level 0 only; finer levels depend on the solution, so give a "
                 "plotfile or a checkpoint for them");
  }

  void note_what_differs(const Parameters& on_gpu) {
    for (const std::string& key : given().looked_up()) {
      const Parameter* own = given().peek(key);
      const Parameter* other = on_gpu.peek(key);
      if ((own != nullptr ? own->value : "") == (other != nullptr ? other->value : "")) continue;
      file_.warn(
          (own != nullptr ? own : other)->origin,
          fmt::format(
              "{} depends on AMREX_USE_GPU, and a CPU build is ASSUMED; for a GPU's, give {}", key,
              other != nullptr ? set_option(key, std::string(trimmed(other->value)))
                               : set_option("UNSET", key)));
    }
  }

  ParmParse text_;
  std::string source_;
  bool several_builds_;
  AmrexCode code_ = amrex_code_of(given());
  std::string prefix_ = mesh_prefix(given());
  LayoutFile file_;
  int dimensions_ = 3;
  bool dimensions_are_assumed_ = false;
  Point cells_{1, 1, 1};
};

}  // namespace

// Under #if AMREX_SPACEDIM, the lines that count depend on the dimensions that they tell. So the
// file is read for 3, 2 and 1 dimensions, and the first reading that agrees with itself is taken.
LayoutFile read_amrex_inputs(std::string_view text, const std::string& source,
                             const std::vector<DeckChange>& changes) {
  std::vector<int> builds;
  for (const int dimensions : {3, 2, 1}) {
    ParmParse tried(text, source, changes, {dimensions});
    Parameters& given = tried.parameters();
    if (given.peek(mesh_prefix(given) + "n_cell") != nullptr &&
        dimensions_of(given).count == dimensions)
      builds.push_back(dimensions);
  }
  const int dimensions = builds.empty() ? 3 : builds[0];
  AmrexInputs inputs({text, source, changes, {dimensions}}, source, builds.size() > 1);
  return std::move(inputs).read(ParmParse(text, source, changes, {dimensions, true}).parameters());
}

}  // namespace partita::detail
