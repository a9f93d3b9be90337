#include "profiler/recorder.hpp"

#include <chrono>

namespace partita::profile {

Recorder::Recorder(Record& record, const Fencing& fencing) : record_(record), fencing_(fencing) {
  record_.first_time = now();
}

Nanoseconds Recorder::now() {
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
  return record_.last_time = time.count();
}

EntryNumber Recorder::entry_for(Kind kind, Device device, std::string_view label) {
  label = label.substr(0, longest_label);
  std::size_t slot = std::hash<std::string_view>()(label) % slots_.size();
  for (; slots_[slot] != 0; slot = (slot + 1) % slots_.size()) {
    const Entry& entry = record_.entries[slots_[slot]];
    if (entry.kind == kind && entry.device == device && record_.label_of(entry) == label)
      return slots_[slot];
  }
  // Half of the room is kept for kernels and their runs, since a code may name each box's Views.
  const bool has_priority =
      kind == Kind::run || kind == Kind::mark || (kind == Kind::kernel && !is_kokkos_own(label));
  const std::size_t divisor = has_priority ? 1 : 2;
  if (record_.entries_used >= Record::most_entries / divisor ||
      record_.text_used + label.size() > Record::most_text / divisor)
    return static_cast<EntryNumber>(kind);

  label.copy(record_.text.data() + record_.text_used, label.size());
  Entry& entry = record_.entries[record_.entries_used];
  entry.kind = kind;
  entry.device = device;
  entry.label_start = record_.text_used;
  entry.label_size = static_cast<std::uint32_t>(label.size());
  record_.text_used += label.size();
  return slots_[slot] = record_.entries_used++;
}

void Recorder::add_duration(const Open& event) {
  const Nanoseconds duration = now() - event.start;
  Totals& sums = totals(event.entry);
  sums.least = sums.time == 0 ? duration : std::min(sums.least, duration);
  sums.most = std::max(sums.most, duration);
  sums.time += duration;
  sums.durations.add(duration);
}

// A label's first few launches are all timed, since it may have no more. From inside a host's
// kernel, Kokkos' fence would wait for that kernel itself.
bool Recorder::is_due_a_fence(const Entry& kernel) const {
  constexpr std::uint64_t first_few = 8;
  if (blocks(kernel.device) || fencing_.interval == 0) return false;
  if (stacks_[static_cast<int>(Kind::kernel)].depth > 0 ||
      (fencing_.in_parallel != nullptr && fencing_.in_parallel() != 0))
    return false;
  return kernel.totals.count <= first_few || kernel.totals.count % fencing_.interval == 0;
}

bool Recorder::fence(std::uint32_t device_id) {
  in_own_fence_ = true;
  const bool waited = fencing_.wait(device_id);
  in_own_fence_ = false;
  return waited;
}

// The latest time that was read is near enough, and costs nothing.
void Recorder::count(Entry& entry) {
  if (entry.totals.count++ == 0) entry.first_time = record_.last_time;
  entry.last_time = record_.last_time;
}

EntryNumber Recorder::add_to_run(EntryNumber kernel, Nanoseconds time) {
  const RunFinder::Step step = runs_.add(kernel, time);
  if (step.launches == 0) return 0;
  if (step.launches > 1) {
    const std::vector<EntryNumber>& sequence = runs_.sequence();
    run_ = entry_for(
        Kind::run, record_.entries[kernel].device,
        {reinterpret_cast<const char*>(sequence.data()), sequence.size() * sizeof(EntryNumber)});
    ++totals(run_).repeats;
    run_counted_to_ = step.since;
  }
  totals(run_).count += step.launches;
  return run_;
}

void Recorder::begin_kernel(std::string_view label, std::uint32_t device_id, bool reduces) {
  Open event{entry_for(Kind::kernel, device_of(device_id), label), 0, device_id};
  Entry& kernel = record_.entries[event.entry];
  count(kernel);
  kernel.region = stack_of(Kind::region).top();
  kernel.reduces = reduces;
  if (is_due_a_fence(kernel) && fence(device_id))
    event.stands_for = kernel.totals.count - kernel.totals.fenced_count;
  event.start = now();
  if (!is_kokkos_own(label)) {
    ++launches_;
    if (last_kernel_ != event.entry) record_.entries[last_kernel_].next = event.entry;
    last_kernel_ = event.entry;
    if (event.entry >= kinds) event.run = add_to_run(event.entry, event.start);
  }
  stack_of(Kind::kernel).push(event);
}

void Recorder::end_kernel() {
  const Open* event = stack_of(Kind::kernel).pop();
  if (event == nullptr) return;
  add_duration(*event);
  if (event->stands_for > 0 && fence(event->device_id)) {
    totals(event->entry).fenced_time += (now() - event->start) * event->stands_for;
    totals(event->entry).fenced_count += event->stands_for;
  }
  if (event->run == 0) return;
  totals(event->run).time += record_.last_time - run_counted_to_;
  run_counted_to_ = record_.last_time;
}

void Recorder::begin(Kind kind, std::string_view label, std::uint32_t device_id,
                     std::uint64_t bytes) {
  if (in_own_fence_) return;
  Open event{entry_for(kind, device_of(device_id), label), now()};
  Entry& entry = record_.entries[event.entry];
  count(entry);
  entry.totals.bytes += bytes;
  event.is_timed = entry.open_since == 0 && !stack_of(kind).is_full();
  if (event.is_timed) entry.open_since = event.start;
  stack_of(kind).push(event);
}

void Recorder::end(Kind kind) {
  const Open* event = in_own_fence_ ? nullptr : stack_of(kind).pop();
  if (event == nullptr || !event->is_timed) return;
  add_duration(*event);
  record_.entries[event->entry].open_since = 0;
}

void Recorder::mark(std::string_view event) {
  if (is_library_own(event)) count(record_.entries[entry_for(Kind::mark, {}, event)]);
}

// A repeat takes the place of one that was freed, and kernels have run since the first.
void Recorder::allocate(std::string_view label, std::uint64_t bytes) {
  const EntryNumber entry = entry_for(Kind::allocation, {}, label);
  Totals& sums = totals(entry);
  Heap& heap = heaps_[entry];
  if (sums.count == 0) heap.launches_at_first_use = launches_;
  count(record_.entries[entry]);
  sums.bytes += bytes;
  if (heap.freed == 0 || entry < kinds) return;
  --heap.freed;
  if (launches_ > heap.launches_at_first_use) ++sums.repeats;
}

void Recorder::free(std::string_view label) {
  ++heaps_[entry_for(Kind::allocation, {}, label)].freed;
}

}  // namespace partita::profile
