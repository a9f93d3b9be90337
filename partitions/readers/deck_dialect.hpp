// Where each family of codes keeps a mesh's settings, and how it places the faces of blocks.
#pragma once

#include "partitions/readers/deck.hpp"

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
  enum class Code { athena, athenak, parthenon, kharma };

  explicit DeckDialect(Deck& deck);

  Code code() const { return code_; }
  std::string deck_name() const;  // "an AthenaK deck"

  // "mesh" and the like, as this code spells them.
  std::string section(const std::string& name) const;

  std::string refinement() const;  // none, static or adaptive
  std::vector<std::string> region_sections() const;
  std::array<bool, 2> poles() const;
  std::string pack_key() const { return is_parthenon() ? "parthenon/mesh/pack_size" : ""; }
  MeshOptions mesh_options(int dimensions) const;

  // Regions often end exactly on a face, so this rounds as the code itself does.
  double face(const DeckAxis& axis, std::int64_t number, std::int64_t blocks) const;

 private:
  bool is_parthenon() const { return code_ == Code::parthenon || code_ == Code::kharma; }
  bool wraps(int axis) const;

  Deck& deck_;
  Code code_;
};

}  // namespace partita::detail
