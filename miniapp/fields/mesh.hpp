// One rank's boxes, with the halos and the fields that a step on them needs.
#pragma once

#include <map>

#include "miniapp/fields/field.hpp"
#include "miniapp/fields/halo_options.hpp"

namespace partita {

class Mesh {
 public:
  enum class Purpose {
    running,
    outline,  // for a step's graph alone: nothing is allocated, and packs are empty
  };

  // Throws Unsupported if the boxes cannot have a halo.
  Mesh(const Layout& layout, const HaloOptions& options, Purpose purpose);

  const Layout& layout() const { return layout_; }
  const HaloRules& rules() const { return options_.rules; }
  bool is_outline() const { return purpose_ == Purpose::outline; }

  // Each box with its ghost cells, in the indices of its level.
  const std::vector<Box>& frames() const { return frames_; }

  // Each is made when it is first asked for.
  const HaloPlan& halo_plan(bool corners);
  const Halo& halo(bool corners);

  // What that halo would do, which an outline can ask too.
  const detail::HaloMesh& halo_mesh(bool corners);
  const detail::ExchangePlan& fill_plan(bool corners);

  // What stands in a task graph for a field that is kept elsewhere.
  int add_number() { return numbers_++; }

  // It does nothing unless the levels are conservative, and the mesh is running.
  RegisterField add_flux_register(int components);
  bool is_conservative() const { return options_.conservative; }

  template <class T>
  Field<T> add_field(const std::string& name, int components, StartValue start = seed_at) {
    Field<T> field{{{}, 0, components}, numbers_++, nullptr, start};
    if (is_outline()) return field;
    require_int_offsets(components);
    field.arena = std::make_shared<Arena<T>>(name, frames_, components);
    field.pack = pack(main_instance().space, field.arena->views);
    return field;
  }

  // A field of its own for the task graph, in the same Views.
  template <class T>
  Field<T> add_part_of(const Field<T>& whole, int first, int count) {
    return {{whole.pack, first, count}, numbers_++, whole.arena, whole.start};
  }

  ReducedValue add_reduced_value(const std::string& name);

  // What a report should say of how this mesh runs.
  std::vector<std::string> notes() const { return notes_; }

  // An upper bound on the values of a field, which cannot overflow.
  static double field_size(const Layout& layout, int ghosts, int components);

 private:
  HaloSpec spec(bool corners) const;
  void require_int_offsets(int components) const;

  Layout layout_;
  HaloOptions options_;
  Purpose purpose_;
  std::vector<Box> frames_;
  std::vector<std::string> notes_;
  std::map<bool, HaloPlan> halo_plans_;  // by whether they have corners
  std::map<bool, Halo> halos_;
  std::map<bool, detail::HaloMesh> outlined_halos_;
  std::map<bool, detail::ExchangePlan> outlined_fills_;
  int numbers_ = 0;
};

}  // namespace partita
