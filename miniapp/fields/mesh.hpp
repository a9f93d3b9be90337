// One rank's boxes, with the halos and the fields that a step on them needs.
#pragma once

#include <map>

#include "miniapp/fields/field.hpp"
#include "miniapp/fields/halo_options.hpp"
#include "partita/captured_packs.hpp"
#include "partita/halo_outline.hpp"

namespace partita {

class Mesh {
 public:
  enum class Purpose {
    running,
    outline,  // for a step's graph alone: nothing is allocated, and packs have no Views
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
  const HaloOutline& halo_outline(bool corners);

  // For T = float or double.
  template <class T>
  Field<T> add_field(const std::string& name, int components, StartValue start = seed_at);

  ReducedValue add_reduced_value(const std::string& name);

  // It does nothing unless the levels are conservative, and the mesh is running.
  RegisterField add_flux_register(int components);
  bool is_conservative() const { return options_.conservative; }

  // The fields and reduced values behind a kernel's packs. Throws std::logic_error if it could
  // write any other pack.
  Accesses accesses_of(const CapturedPacks& packs) const;
  const std::vector<int>& flux_registers() const { return registers_; }

  // What a report should say of how this mesh runs.
  std::vector<std::string> notes() const { return notes_; }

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
  std::map<bool, HaloOutline> outlines_;
  std::map<std::uint64_t, int> fields_;  // their numbers, by the ids of their packs
  std::map<std::uint64_t, int> values_;  // likewise
  std::vector<int> registers_;
};

// A pack of the field's Views for these boxes.
template <class T, class Stored>
Pack<FieldView<T>> pack_of(const Field<Stored>& field, const std::vector<int>& boxes) {
  std::vector<FieldView<T>> views;
  views.reserve(boxes.size());
  for (const int b : boxes) {
    const Point sides = field.storage->blocks[b].cells.extents();
    views.emplace_back(field.first_of(b), sides[0], sides[1], sides[2], field.storage->components);
  }
  return pack(main_instance().space, views);
}

}  // namespace partita
