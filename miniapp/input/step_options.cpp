#include "miniapp/input/step_options.hpp"

#include <fmt/format.h>

#include "partitions/text/text.hpp"

namespace partita {
namespace {

using step::Operation;
using Offset = std::array<int, 3>;

const Box any_box = box_of_size({64, 64, 64});

constexpr int most_components = 256;
constexpr int most_kernels = 256;
constexpr int most_stages = 16;
constexpr int most_flops = 65536;

// As it is written. Its offsets depend on where the field was last written.
struct GivenRead {
  Setting setting;
  int field;
  std::array<int, 3> widths{};
};

struct GivenOperation {
  Operation operation;
  std::vector<GivenRead> reads;
  bool once = false;
};

// What a field holds at some point of the step.
struct FieldState {
  enum class Ghosts { stale, faces, all };

  Ghosts ghosts = Ghosts::all;
  Indices written_over = Indices::cells;
  std::string writer;
};

// Between a cell and its faces, a width counts the values on each side.
std::vector<Offset> offsets_of(const GivenRead& read, Indices over, Indices written_over) {
  std::vector<Offset> offsets{{0, 0, 0}};
  for (int axis = 0; axis < 3; ++axis) {
    const int stagger = (written_over == faces(axis) ? 1 : 0) - (over == faces(axis) ? 1 : 0);
    const int width = read.widths[axis];
    for (int offset = -width + std::max(stagger, 0); offset <= width + std::min(stagger, 0);
         ++offset) {
      if (offset == 0) continue;
      offsets.emplace_back()[axis] = offset;
    }
  }
  return offsets;
}

class StepReader {
 public:
  StepReader(Options& given, const HaloOptions& halo) : given_(given) { step_.halo = halo; }

  step::Description read() && {
    read_fields();
    const int stages = given_.integer("stages", 1, 1, most_stages);
    step_.single_precision = given_.choice("precision", {"double", "single"}) == "single";
    const Setting kernels = given_.required("kernels");
    if (kernels.items().size() > most_kernels)
      kernels.fail(fmt::format("has more than {} entries", most_kernels));
    for (const Setting& item : kernels.items()) read_name(item.options());
    std::vector<GivenOperation> list;
    for (const Setting& item : kernels.items()) list.push_back(read_operation(item.options()));

    // The first of two steps only shows what a step finds in the fields.
    for (const bool is_settled : {false, true})
      for (int stage = 1; stage <= stages; ++stage)
        for (const GivenOperation& entry : list)
          if (!entry.once || stage == stages) play(entry, is_settled);
    return std::move(step_);
  }

 private:
  int ghosts() const { return step_.halo.rules.widest(); }

  void read_fields() {
    const Setting fields = given_.required("fields");
    int first = 0;
    for (const Setting& field : fields.options().entries()) {
      const auto count = static_cast<int>(field.whole(1, most_components));
      step_.fields.push_back({field.node().key, first, count});
      field_names_.push_back(field.node().key);
      first += count;
    }
    if (first == 0 || first > most_components)
      fields.fail(fmt::format("must have 1 to {} components in all", most_components));
    states_.resize(step_.fields.size());
    readable_names_ = field_names_;
  }

  // First, since a kernel may read what a later one reduced in the step before.
  void read_name(Options entry) {
    if (entry.find("exchange")) return;
    const Setting given = entry.required("name");
    const std::string name = given.as_name();
    const auto reduce = entry.find("reduce");
    const Names& taken = reduce ? readable_names_ : Names{};
    if (name.empty()) given.fail("must not be empty");
    if (std::count(kernel_names_.begin(), kernel_names_.end(), name) +
            std::count(taken.begin(), taken.end(), name) >
        0)
      given.fail(fmt::format("is {}, which is taken; give this kernel another", excerpt(name)));
    kernel_names_.push_back(name);
    if (!reduce) return;
    step_.values.push_back(
        {name, static_cast<step::Reduction>(reduce->position({"min", "max", "sum"}))});
    readable_names_.push_back(name);
  }

  int position_of(const Setting& name, const Names& declared) const {
    const std::string text = name.as_name();
    const auto found = std::find(declared.begin(), declared.end(), text);
    if (found == declared.end())
      name.fail(fmt::format("names {}, which is not declared under 'fields'; {}", excerpt(text),
                            suggestion(text, declared)));
    return static_cast<int>(found - declared.begin());
  }

  std::vector<int> read_field_list(const Setting& list) const {
    std::vector<int> fields;
    for (const Setting& item : items_or_none(list)) {
      fields.push_back(position_of(item, field_names_));
      if (std::count(fields.begin(), fields.end(), fields.back()) > 1)
        item.fail("has " + excerpt(item.text()) + " twice");
    }
    return fields;
  }

  static std::vector<Setting> items_or_none(const Setting& list) {
    return list.is_list() && list.node().children.empty() ? std::vector<Setting>{} : list.items();
  }

  GivenOperation read_operation(Options entry) const {
    GivenOperation given;
    Operation& operation = given.operation;
    given.once = entry.get("once", Node::of(false)).flag();
    if (const auto exchange = entry.find("exchange")) {
      operation.exchanged = read_field_list(*exchange);
      if (!operation.is_exchange()) exchange->fail("must name a field");
      operation.corners = entry.get("corners", Node::of(false)).flag();
      entry.finish();
      return given;
    }
    const Setting name = entry.required("name");
    operation.name = name.as_name();
    operation.over = static_cast<Indices>(
        entry.position("over", {"cells", "ghosts", "x-faces", "y-faces", "z-faces"}));
    operation.flops = entry.integer("flops", 0, 0, most_flops);
    if (const auto writes = entry.find("writes")) operation.writes = read_field_list(*writes);
    if (entry.find("reduce"))
      operation.value_reduced = position_of(name, readable_names_) - field_count();
    if (const auto reads = entry.find("reads"))
      for (const Setting& item : items_or_none(*reads)) add_read(item, given);
    entry.finish();
    if (operation.writes.empty() && !operation.value_reduced)
      entry.whole_map().fail("needs 'writes' or 'reduce', or it would do nothing");
    return given;
  }

  int field_count() const { return static_cast<int>(field_names_.size()); }

  void add_read(const Setting& item, GivenOperation& given) const {
    if (!item.is_map()) {
      const int position = position_of(item, readable_names_);
      if (position < field_count()) return given.reads.push_back({item, position});
      if (given.operation.value_reduced == position - field_count())
        item.fail("names the value that this kernel reduces");
      return given.operation.values_read.push_back(position - field_count());
    }
    Options options = item.options();
    GivenRead read{item, position_of(options.required("field"), field_names_)};
    const int width = options.integer("width", 1, 0, 64);
    read.widths.fill(width);
    if (const auto axes = options.find("axes")) {
      read.widths.fill(0);
      for (const Setting& axis : axes->items()) read.widths[axis.position({"x", "y", "z"})] = width;
    }
    options.finish();
    given.reads.push_back(read);
  }

  void play(const GivenOperation& given, bool is_settled) {
    Operation operation = given.operation;
    for (const GivenRead& read : given.reads) {
      const Indices written_over = states_[read.field].written_over;
      const std::vector<Offset> offsets = offsets_of(read, operation.over, written_over);
      for (const Offset& offset : offsets) {
        if (is_settled) require_possible(read, offset, operation);
        operation.reads.push_back({read.field, offset, written_over});
      }
      for (const Offset& offset : offsets)
        if (is_settled) require_filled(read, offset, operation.over);
    }
    using Ghosts = FieldState::Ghosts;
    for (const int field : operation.exchanged)
      states_[field].ghosts =
          std::max(states_[field].ghosts, operation.corners ? Ghosts::all : Ghosts::faces);
    for (const int field : operation.writes)
      states_[field] = {operation.over == Indices::ghosts ? Ghosts::all : Ghosts::stale,
                        operation.over, operation.name};
    if (operation.value_reduced) step_.values[*operation.value_reduced].over = operation.over;
    if (is_settled) step_.operations.push_back(std::move(operation));
  }

  // Whether what a kernel reads of `any_box` at this offset lies in `valid`.
  bool lies_in(const Box& valid, Indices over, const Offset& offset) const {
    const Box cells =
        shifted(range_of(over, any_box, ghosts(), 3), {offset[0], offset[1], offset[2]});
    return intersection(cells, valid) == cells;
  }

  void require_possible(const GivenRead& read, const Offset& offset,
                        const Operation& kernel) const {
    const std::string field = excerpt(field_names_[read.field]);
    if (!lies_in(grown(any_box, ghosts(), 3), kernel.over, offset))
      read.setting.fail(
          fmt::format("reaches further into the ghost cells of {} than 'ghosts', which is {}",
                      field, ghosts()));
    if (offset != Offset{} &&
        std::count(kernel.writes.begin(), kernel.writes.end(), read.field) > 0)
      read.setting.fail(fmt::format(
          "has neighbours of {}, which this kernel is overwriting; write another field", field));
  }

  void require_filled(const GivenRead& read, const Offset& offset, Indices over) const {
    const FieldState& state = states_[read.field];
    if (state.ghosts == FieldState::Ghosts::all ||
        lies_in(range_of(state.written_over, any_box, ghosts(), 3), over, offset))
      return;
    const auto refuse = [&](const char* cells, const char* remedy) {
      read.setting.fail(fmt::format("has {} of {}, which nothing has filled since {} wrote it; {}",
                                    cells, excerpt(field_names_[read.field]), excerpt(state.writer),
                                    remedy));
    };
    if (state.ghosts == FieldState::Ghosts::stale)
      refuse("ghost cells", "put an exchange before this kernel");
    for (int axis = 0; axis < 3; ++axis) {
      Point widths{};
      widths[axis] = ghosts();
      if (lies_in(grown(any_box, widths), over, offset)) return;
    }
    refuse("edges or corners", "give its exchange corners: true");
  }

  Options& given_;
  step::Description step_;
  Names field_names_;
  Names readable_names_;  // the fields, and then the reduced values
  Names kernel_names_{"halo", "pack", "messages"};
  std::vector<FieldState> states_;
};

}  // namespace

step::Description read_step_description(Options& given, const HaloOptions& halo) {
  return StepReader(given, halo).read();
}

}  // namespace partita
