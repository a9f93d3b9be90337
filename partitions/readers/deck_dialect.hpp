// Where each family of codes keeps a mesh's settings, and how it places the faces of blocks.
#pragma once

#include "partitions/readers/deck.hpp"
#include "partitions/readers/layout_file.hpp"

namespace partita::detail {

// One axis of the physical domain.
struct DeckAxis {
  double min = 0;
  double max = 1;
  double growth = 1;  // of each cell's width over the one before
  std::int64_t cells = 1;
};

class DeckDialect {
 public:
  using Code = DeckCode;

  explicit DeckDialect(Deck& deck);

  Code code() const { return code_; }
  std::string deck_name() const;  // "an AthenaK deck"

  // "mesh" and the like, as this code spells them.
  std::string section(const std::string& name) const;

  std::string refinement() const;  // none, static or adaptive
  std::vector<std::string> region_sections() const;
  std::array<bool, 2> poles() const;
  std::array<bool, 3> balanced_around(int dimensions) const;  // the axes that 2:1 balance wraps on
  bool is_spherical_kharma() const;

  std::string pack_key() const { return is_parthenon() ? "parthenon/mesh/pack_size" : ""; }
  const Parameter* packs_per_rank() const;

  // For one rank that holds so many blocks.
  MeshOptions mesh_options(int dimensions, int blocks) const;

  // Throws one InputError for all the sections and boundaries that look misspelt.
  void refuse_misspellings() const;

  // Regions often end exactly on a face, so this rounds as the code itself does.
  double face(const DeckAxis& axis, std::int64_t number, std::int64_t blocks) const;

 private:
  bool is_parthenon() const { return code_ == Code::parthenon || code_ == Code::kharma; }
  std::string region_prefix() const;
  std::string boundary_key(int axis, int side) const;
  std::string boundary(int axis) const;
  int ghosts() const;
  void require_known_boundaries(int axis) const;
  void require_not_misspelt(const std::string& name, const Origin& origin) const;

  Deck& deck_;
  Code code_;
};

// The physical bounds, which KHARMA and Phoebus work out for themselves. Regions often end exactly
// on a face, so each code's order of operations is kept.
DeckAxis bounds_along(int axis, std::int64_t cells, Deck& deck, const DeckDialect& dialect);

}  // namespace partita::detail
