// Turns one thread's events into its record.
#pragma once

#include <vector>

#include "profiler/fencing.hpp"
#include "profiler/run_finder.hpp"

namespace partita::profile {

class Recorder {
 public:
  Recorder(Record& record, const Fencing& fencing);

  Record& record() { return record_; }

  void begin_kernel(std::string_view label, std::uint32_t device_id, bool reduces);
  void end_kernel();

  // For regions, fences and deep copies.
  void begin(Kind kind, std::string_view label, std::uint32_t device_id, std::uint64_t bytes = 0);
  void end(Kind kind);

  void mark(std::string_view event);

  void allocate(std::string_view label, std::uint64_t bytes);
  void free(std::string_view label);

  Nanoseconds now();

 private:
  static constexpr std::size_t longest_label = 4096;

  struct Open {
    EntryNumber entry;
    Nanoseconds start;
    std::uint32_t device_id = 0;
    std::uint64_t stands_for = 0;  // launches, if this one is timed between fences
    EntryNumber run = 0;           // that it is part of, if any
    bool is_timed = true;          // a region within itself is not
  };

  // A program that never pops its regions must not fill the memory.
  struct Stack {
    std::array<Open, 256> open;
    std::size_t depth = 0;

    void push(const Open& event) {
      if (depth++ < open.size()) open[depth - 1] = event;
    }
    bool is_full() const { return depth >= open.size(); }
    EntryNumber top() const { return depth > 0 ? open[std::min(depth, open.size()) - 1].entry : 0; }
    const Open* pop() { return depth > 0 && --depth < open.size() ? &open[depth] : nullptr; }
  };

  // What only the recorder needs of an allocation's label.
  struct Heap {
    std::uint64_t freed = 0;  // and not yet allocated again
    std::uint64_t launches_at_first_use = 0;
  };

  EntryNumber entry_for(Kind kind, Device device, std::string_view label);
  Totals& totals(EntryNumber entry) { return record_.entries[entry].totals; }
  Stack& stack_of(Kind kind) { return stacks_[static_cast<int>(kind)]; }
  void add_duration(const Open& event);
  bool is_due_a_fence(const Entry& kernel) const;
  bool fence(std::uint32_t device_id);
  void count(Entry& entry);
  EntryNumber add_to_run(EntryNumber kernel, Nanoseconds time);

  Record& record_;
  const Fencing& fencing_;
  bool in_own_fence_ = false;
  std::array<EntryNumber, 2 * Record::most_entries> slots_{};  // a hash table; 0 is empty
  std::array<Stack, kinds> stacks_{};
  std::array<Heap, Record::most_entries> heaps_{};
  std::uint64_t launches_ = 0;
  EntryNumber last_kernel_ = 0;
  RunFinder runs_;
  EntryNumber run_ = 0;
  Nanoseconds run_counted_to_ = 0;
};

}  // namespace partita::profile
