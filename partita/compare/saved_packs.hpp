// Copies of the packs that a kernel or a step touches, with which `compare` puts their values back
// and checks them. It needs no type of theirs, so a kernel's captures need no declaring.
#pragma once

#include <set>

#include "partita/pack/captures.hpp"

namespace partita::detail {

// How far a value may differ, as a fraction of the largest magnitude in its View.
constexpr double double_tolerance = 1e-10;
constexpr double float_tolerance = 1e-4;

class SavedPacks {
 public:
  SavedPacks();
  ~SavedPacks();

  // Saves the pack's values as they are now, unless it is known. It waits for the device.
  void add(const SharedPack& pack);

  // A step that makes packs makes new ones in every run, so only those of its first run are saved.
  void end_first_run();
  bool in_first_run() const { return in_first_run_; }

  // Whether its Views outlast the run that uses it, as long as the pack is kept.
  bool lasts(const PackRecord& pack) const {
    return pack.number < first_new_pack_ || pack.owns_memory;
  }

  void restore() const;

  // Takes the present values as the right ones.
  void expect_present_values();

  // Names a View whose values are not the right ones, or is empty.
  std::string difference() const;

  bool lost_a_pack() const { return lost_a_pack_; }
  int checked_count() const;
  int unchecked_count() const;  // of a type whose values cannot be compared

 private:
  class Saved;

  std::vector<std::unique_ptr<Saved>> saved_;
  std::set<std::uint64_t> known_;
  std::uint64_t first_new_pack_ = PackRecord::next_number();
  bool in_first_run_ = true;
  bool lost_a_pack_ = false;
};

}  // namespace partita::detail
