// What the profiler gathers on one thread. It is a file that the profiled program keeps mapped, so
// it has a fixed size, and holds all that was gathered however the program ends.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace partita::profile {

constexpr const char* folder_variable = "PARTITA_PROFILE_FOLDER";
constexpr const char* fence_variable = "PARTITA_PROFILE_FENCE_EVERY";
constexpr const char* record_extension = ".record";

// A prime, so that the fenced launches do not keep falling on the same box.
constexpr int default_fence_interval = 251;

using Nanoseconds = std::uint64_t;

// A run is a stretch of launches in which one sequence of labels repeats. A mark is an event with
// which the library says that it launches a label.
enum class Kind : std::uint8_t { kernel, region, fence, deep_copy, allocation, run, mark };
constexpr int kinds = 7;

// Numbered as Kokkos::Tools::Experimental::DeviceType.
enum class Device : std::uint8_t { serial, openmp, cuda, hip, openmp_target, hpx, threads };

// Since 3.4, Kokkos has kept the execution space in the top byte.
constexpr Device device_of(std::uint32_t device_id) { return static_cast<Device>(device_id >> 24); }

constexpr bool blocks(Device device) {
  return device == Device::serial || device == Device::openmp || device == Device::threads;
}

// Such as the kernel that fills a new View.
constexpr bool is_kokkos_own(std::string_view label) { return label.substr(0, 8) == "Kokkos::"; }

constexpr bool is_library_own(std::string_view label) { return label.substr(0, 9) == "partita::"; }

// Four bins for each doubling, from 128 ns to 34 s.
struct Histogram {
  static constexpr int first_doubling = 7;
  static constexpr int bins = 4 * 28;

  static constexpr Nanoseconds start_of(int bin) {
    return Nanoseconds(4 + bin % 4) << (first_doubling + bin / 4 - 2);
  }

  void add(Nanoseconds duration) {
    duration = std::clamp(duration, start_of(0), start_of(bins - 1));
    const int doubling = 63 - __builtin_clzll(duration);
    ++counts[4 * (doubling - first_doubling) + (duration >> (doubling - 2)) % 4];
  }

  std::array<std::uint64_t, bins> counts;
};

struct Totals {
  std::uint64_t count;    // of a run, its launches
  std::uint64_t repeats;  // of a run, how often it began; of an allocation, those in the time loop
  std::uint64_t bytes;
  Nanoseconds time;  // on the host, from the call to its return
  Nanoseconds least;
  Nanoseconds most;
  Histogram durations;

  // A launch that is timed between fences stands for all those since the last such one.
  std::uint64_t fenced_count;
  Nanoseconds fenced_time;
};

using EntryNumber = std::uint16_t;

struct Entry {
  Kind kind;
  Device device;
  std::uint32_t label_start;  // a run's label is the EntryNumbers of its kernels
  std::uint32_t label_size;
  Totals totals;
  Nanoseconds first_time;
  Nanoseconds last_time;
  Nanoseconds open_since;  // of a region, a fence or a copy; 0 once it has ended

  // These are of a kernel's latest launch, and 0 if there is none.
  EntryNumber region;  // the innermost
  EntryNumber next;    // the first other kernel after it
  bool reduces;
};

struct Record {
  static constexpr std::uint64_t this_format = 0x32'666f'7270'7470;  // "ptprof2"
  static constexpr int most_entries = 2048;
  static constexpr int most_text = 512 << 10;

  std::uint64_t format;
  std::array<char, 96> process;  // the host's name and the process's id
  std::uint64_t tools_version;   // of Kokkos' interface
  std::uint32_t openmp_threads;  // 0 if unknown
  std::uint32_t launched_ranks;  // 0 if no launcher says
  std::uint32_t finalised;
  Nanoseconds first_time;
  Nanoseconds last_time;

  // The first entry of each kind has no label, and takes all that find no room.
  std::uint32_t entries_used;
  std::uint32_t text_used;
  std::array<Entry, most_entries> entries;
  std::array<char, most_text> text;

  std::string_view label_of(const Entry& entry) const {
    return {text.data() + entry.label_start, entry.label_size};
  }
};

}  // namespace partita::profile
