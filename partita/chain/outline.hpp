// What a chain's kernels compute, read and write, which follows from what they capture.
#pragma once

#include "partita/chain/temporary_place.hpp"

namespace partita {

// How `fused` cuts a chain's boxes. The library chooses whatever is left at 0.
struct TileShape {
  std::array<int, 3> tile{};  // the most cells along i, j and k
  int threads = 0;            // for each tile, on a GPU
  int slab = 0;               // the planes that each kernel takes in one turn
};

namespace detail {

constexpr int most_links = 32;

struct FacesByView;

// All that a launch's tables depend on. Two calls may have one structure with other temporaries,
// packs and kernels.
struct ChainStructure {
  struct Temporary {
    int link;  // that computes it
    int value_bytes;
    int components;
    std::uint32_t readers;  // a bit for each later link
  };

  // A flux register's link. It computes nothing, and its reads count as the last kernel's.
  struct Record {
    int link;
    int axis;
    const FacesByView* faces;  // null if it records nothing
  };

  std::vector<Reach> links;
  std::vector<Temporary> temporaries;
  std::vector<Record> records = {};
  std::uint32_t gathers = 0;  // a bit for each link that is one

  // So many links must end in all boxes before the last one starts in any, because it writes what
  // they read.
  int split = 0;

  bool runs_in_place = false;  // see in_place.hpp

  int last() const { return static_cast<int>(links.size()) - 1; }
  bool computes(int link) const;
  std::vector<int> key() const;
};

struct ChainOutline {
  struct PackInUse {
    SharedPack pack;
    int link;  // that captures it
  };

  ChainStructure structure;
  std::vector<std::uint64_t> temporary_numbers;
  std::vector<PackInUse> packs;
  std::vector<SharedPack> outputs;
  std::uint32_t whole_fills = 0;  // a bit for each gather whose fields a kernel reads itself
  bool writes_gathered = false;
};

struct GatheredField {
  SharedPack pack;
  int first;  // of its components
  int end;
  std::vector<int> vectors;
  int link = 0;
};

class OutlineBuilder {
 public:
  OutlineBuilder(const std::string& label, const std::array<bool, 3>& has_axis, LoopOrder order)
      : label_(label), has_axis_(has_axis), order_(order) {}

  // These throw std::invalid_argument.
  void add_compute(const AnyTemporary::Facts* computed, std::size_t count,
                   const Captures& captures);
  void add_gathered(std::vector<GatheredField> fields);  // by the compute just added
  void add_record(const AnyTemporary::Facts& fluxes, int axis, const FacesByView* faces);
  void add_last(const Captures& captures);

  ChainOutline finish() && { return std::move(outline_); }

 private:
  void add_reader(const AnyTemporary::Facts& read);
  ChainStructure::Temporary& computed(const AnyTemporary::Facts& read);
  [[noreturn]] void refuse(int link, const std::string& cause) const;
  int link() const { return outline_.structure.last(); }

  const std::string& label_;
  std::array<bool, 3> has_axis_;
  LoopOrder order_;
  ChainOutline outline_;
  std::vector<AnyTemporary::Facts> recorded_;
  std::vector<GatheredField> gathered_;
  std::vector<SharedPack> with_ghosts_;
};

// On a host, a kernel can reach a pack without capturing it, as through `this`. Throws
// std::invalid_argument if the tiles' computes were seen to read an output in that way.
void require_no_hidden_reads(const std::string& label, const std::vector<SharedPack>& outputs,
                             const Captures& read);

// While one exists, each copy of one of the chain's temporaries gets its place.
class Placing : private Observer {
 public:
  Placing(const ChainOutline& outline, const std::vector<TemporaryPlace>& places)
      : numbers_(outline.temporary_numbers), places_(places) {}

 private:
  void found_temporary(AnyTemporary& copy) override;

  const std::vector<std::uint64_t>& numbers_;
  const std::vector<TemporaryPlace>& places_;
};

}  // namespace detail
}  // namespace partita
