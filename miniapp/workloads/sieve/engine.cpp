// A step makes the sieving primes, then works through the range a window at a time: it crosses off
// the large primes in the whole window, then counts each interval's part, segment by segment.
#include "miniapp/workloads/sieve/engine.hpp"

#include <thread>

#include "miniapp/backend/machine.hpp"
#include "miniapp/program/builder.hpp"
#include "miniapp/program/launchers.hpp"
#include "miniapp/tuned/phase.hpp"
#include "miniapp/workloads/sieve/bodies.hpp"

namespace partita::sieve {
namespace {

constexpr std::int64_t line_bytes = SegmentTiling::alignment;

std::uint64_t square_root(std::uint64_t number) {
  auto root = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(number))) + 1;
  while (Wide{root} * root > number) --root;
  return root;
}

// Dusart's bound on the number of primes.
std::int64_t most_primes_up_to(std::uint64_t limit) {
  const double x = std::max(static_cast<double>(limit), 2.0);
  return static_cast<std::int64_t>(x / std::log(x) * (1 + 1.2762 / std::log(x))) + 1;
}

std::int64_t first_line(Wide number) {
  return static_cast<std::int64_t>(number / wheel / line_bytes) * line_bytes;
}
std::int64_t whole_segments(std::int64_t bytes) {
  return ceil_div(bytes, Stretch::team_segment) * Stretch::team_segment;
}
std::int64_t bitmap_bytes(std::uint64_t root) {
  return whole_segments(static_cast<std::int64_t>(root / wheel) + 1);
}
bool needs_windows(std::uint64_t to) { return square_root(to) > (on_gpu ? 1 << 20 : 1 << 21); }

// Once there are windows, this is where crossing a prime off in one becomes the cheaper way.
std::uint32_t most_primes_for_segments(std::uint64_t to) {
  return !needs_windows(to) ? ~std::uint32_t{0} : on_gpu ? 40'000 : 155'000;
}

constexpr std::int64_t most_window_bytes = on_gpu ? most_span_bytes : 1 << 30;

// Each host thread finds every prime's first multiple anew for its share of a window, so the share
// grows with the number of primes.
std::int64_t wanted_host_share(std::uint64_t to) {
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(square_root(to) / 4), 16 << 20,
                                  most_host_share);
}

std::int64_t host_share_of(std::int64_t window) {
  return ceil_div(window, Space().concurrency() * line_bytes) * line_bytes;
}

// On a GPU a window stays in L2, where just under half of an H100's makes three whole waves of
// teams. On a host it has a share for each thread.
std::int64_t longest_window(std::uint64_t to, double cache_bytes, int host_threads) {
  const auto wanted =
      on_gpu ? static_cast<std::int64_t>(0.48 * cache_bytes) : host_threads * wanted_host_share(to);
  return std::clamp<std::int64_t>(wanted, 4 << 20, most_window_bytes);
}

// The range in equal windows.
std::int64_t window_bytes(std::uint64_t from, std::uint64_t to) {
  const std::int64_t bytes = static_cast<std::int64_t>(to / wheel) + 1 - first_line(from);
  if (!needs_windows(to)) return bytes;
  const std::int64_t longest = longest_window(to, machine().cache_bytes, Space().concurrency());
  return ceil_div(even_part(bytes, longest), line_bytes) * line_bytes;
}

std::int64_t bucket_room_size(std::int64_t window) {
  return on_gpu ? 0 : Space().concurrency() * bucket_room_for(host_share_of(window));
}

void run_fused(const Program& program, const LaunchShape& shape) {
  Launchers launchers(program, {Pattern::fused, Policy::team, shape});
  launchers.build_tables(Tables::all);
  fence_all();
  for (const auto& [first, last] : program.graph.phase_ranges())
    launchers.launch_fused(program.graph.tasks[first], last - first, 0);
  fence_all();
}

}  // namespace

class Engine::State {
 public:
  State(std::uint64_t from, std::uint64_t to, std::size_t most_intervals)
      : from(from),
        to(to),
        window_size(window_bytes(from, to)),
        counts(allocate<unsigned long long>("sieve counts",
                                            static_cast<std::int64_t>(most_intervals))),
        window(allocate<std::uint8_t>("sieve window", needs_windows(to) ? window_size : 0)) {}

  // The numbers from `first` up to, but not including, `end`.
  Stretch stretch(Wide first, Wide end, const std::uint8_t* large = nullptr) const {
    const std::int64_t first_byte = first_line(first);
    const auto bit = [&](Wide number) {
      return static_cast<std::int64_t>(
          bits_below(static_cast<std::uint64_t>(number / wheel) - first_byte,
                     static_cast<std::uint64_t>(number % wheel)));
    };
    // An interval with no number on the wheel still gets a word, for it may hold 2, 3 or 5.
    const std::int64_t end_bit = std::max<std::int64_t>(bit(end), 1);
    return {{patterns.data()},
            list(),
            large,
            static_cast<std::uint64_t>(first_byte),
            bit(end) == 0 ? 1 : bit(first),
            end_bit};
  }

  // These tasks follow each other, and each rewrites what the counting tasks before it read.
  template <class Body>
  void add_common(ProgramBuilder& builder, const std::string& name, std::int64_t extent,
                  const Body& body, double cost) const {
    builder.add_common(name, cost, Accesses().setting(primes_and_window),
                       common_phase("sieve " + name, extent, body));
  }

  // The primes up to a limit are sieved by those up to its root, which are made the same way.
  void add_sieving_primes(ProgramBuilder& builder) const {
    add_common(builder, "clear", static_cast<std::int64_t>(counts.size()),
               Clear{counts.data(), list().count}, 1);
    std::vector<std::uint64_t> limits;
    for (std::uint64_t limit = square_root(to); limit >= first_sieving_prime;
         limit = square_root(limit))
      limits.push_back(limit);
    for (auto limit = limits.rbegin(); limit != limits.rend(); ++limit) {
      const MapPrimes map{stretch(first_sieving_prime, Wide{*limit} + 1), bitmap.data(),
                          segment_counts.data()};
      add_common(builder, "map primes", whole_segments(map.bytes()), map,
                 static_cast<double>(map.bytes()));
      add_common(builder, "list primes", whole_segments(map.bytes()), ListPrimes{map},
                 static_cast<double>(map.bytes()));
    }
  }

  // Calls visit(first byte, first number, end number) for each window's part of the range.
  template <class Visit>
  void for_each_window(const Visit& visit) const {
    for (std::int64_t byte = first_line(from); Wide{byte} * wheel <= to; byte += window_size)
      visit(byte, std::max<Wide>(from, Wide{byte} * wheel),
            std::min(Wide{to} + 1, Wide{byte + window_size} * wheel));
  }

  void add_large_primes(ProgramBuilder& builder, std::int64_t first_byte) const {
    if (window.size() == 0) return;
    constexpr int gpu_rounds =
        8;  // the first primes have the most multiples; later blocks even that out
    const int threads = Space().concurrency() * (on_gpu ? gpu_rounds : 1);
    const std::int64_t share = on_gpu ? threads : host_share_of(window_size);
    add_common(builder, "clear", window_size / 8, Clear{window.data(), nullptr},
               static_cast<double>(window_size) / 64);
    add_common(builder, "large primes", on_gpu ? threads : ceil_div(window_size, share),
               CrossOffLarge{list(), window.data(), static_cast<std::uint64_t>(first_byte),
                             window_size, share, bucket_room.data()},
               static_cast<double>(window_size + primes.size()));
  }

  const std::uint8_t* window_at(std::int64_t window_byte, Wide number) const {
    return window.size() == 0 ? nullptr : window.data() + (first_line(number) - window_byte);
  }

  // A segment costs about a byte's work for each byte, and for each prime.
  double cost(const Stretch& part) const {
    const auto primes_tried =
        std::min<std::int64_t>(list().most_for_segments, static_cast<std::int64_t>(primes.size()));
    return static_cast<double>(part.bytes() +
                               ceil_div(part.bytes(), Stretch::team_segment) * primes_tried);
  }

  PrimeList list() const {
    return {primes.data(), prime_count.data(), most_primes_for_segments(to)};
  }

  OtherData primes_and_window;
  std::uint64_t from;
  std::uint64_t to;
  std::int64_t window_size;
  Array<unsigned long long> counts;
  Array<std::uint8_t> window;
  Array<std::uint32_t> bucket_room = allocate<std::uint32_t>(
      "sieve buckets", bucket_room_size(static_cast<std::int64_t>(window.size())));
  Array<std::uint8_t> patterns = upload("sieve patterns", Patterns::make());
  Array<std::uint32_t> primes =
      allocate<std::uint32_t>("sieve primes", most_primes_up_to(square_root(to)));
  Array<std::uint32_t> prime_count = allocate<std::uint32_t>("sieve prime count", 1);
  Array<std::uint64_t> bitmap =
      allocate<std::uint64_t>("sieve bitmap", bitmap_bytes(square_root(to)) / 8);
  Array<std::uint32_t> segment_counts = allocate<std::uint32_t>(
      "sieve segment counts", bitmap_bytes(square_root(to)) / Stretch::team_segment);
};

double engine_bytes(std::uint64_t from, std::uint64_t to) {
  const std::uint64_t root = square_root(to);
  // Kokkos may not be running yet, so this assumes ample cache, and a thread on every CPU.
  const std::int64_t most = longest_window(to, 4.0 * most_window_bytes,
                                           static_cast<int>(std::thread::hardware_concurrency()));
  const std::int64_t window =
      needs_windows(to) ? std::min(most, static_cast<std::int64_t>((to - from) / wheel)) : 0;
  const std::int64_t buckets = on_gpu ? 0 : bucket_room_for(window);
  return static_cast<double>(4 * (most_primes_up_to(root) + buckets) + bitmap_bytes(root) + window);
}

Engine::Engine(std::uint64_t from, std::uint64_t to, std::size_t most_intervals)
    : state_(std::make_unique<State>(from, to, most_intervals)) {}

Engine::~Engine() = default;

bool Engine::has_windows() const { return needs_windows(state_->to); }

Program Engine::counting_program(const Intervals& intervals) const {
  ProgramBuilder builder(static_cast<int>(intervals.size()));
  state_->add_sieving_primes(builder);
  state_->for_each_window([&](std::int64_t window_byte, Wide window_first, Wide window_end) {
    auto interval =
        std::partition_point(intervals.begin(), intervals.end(),
                             [&](const Interval& one) { return one.end <= window_first; });
    const auto in_window = [&] {
      return interval != intervals.end() && interval->first < window_end;
    };
    if (!in_window()) return;  // it is all other ranks'
    state_->add_large_primes(builder, window_byte);
    const auto phase = std::make_shared<TunedPhase<CountPrimes>>("sieve count");
    std::vector<BoxTask> tasks;
    for (; in_window(); ++interval) {
      const auto n = static_cast<int>(interval - intervals.begin());
      const Wide first = std::max(interval->first, window_first);
      const Wide end = std::min(interval->end, window_end);
      if (first == end) continue;
      int off_wheel = 0;
      for (const int prime : {2, 3, 5}) off_wheel += first <= prime && prime < end ? 1 : 0;
      const Stretch part = state_->stretch(first, end, state_->window_at(window_byte, first));
      phase->add_task({part.bytes()}, {part, state_->counts.data() + n, off_wheel});
      tasks.push_back({n, state_->cost(part)});
    }
    builder.add_kernel("count", tasks, Accesses().with_value(state_->primes_and_window), phase);
  });
  return std::move(builder).finish();
}

int default_segment() { return Stretch::team_segment; }

std::vector<std::uint64_t> Engine::count_once(const Intervals& intervals, int segment) const {
  LaunchShape shape;
  shape.segment = segment;
  run_fused(counting_program(intervals), shape);
  return counts();
}

std::vector<std::uint64_t> Engine::counts() const {
  const std::vector<unsigned long long> counts = download(state_->counts);
  return {counts.begin(), counts.end()};
}

void Engine::poison() const {
  Kokkos::deep_copy(state_->counts, ~0ULL >> 24);
  Kokkos::deep_copy(state_->window, std::uint8_t{0xFF});
  Kokkos::deep_copy(state_->bitmap, std::uint64_t{0});
  Kokkos::deep_copy(state_->primes, first_sieving_prime);
}

void Engine::write_primes(std::ostream& out) const {
  for (const std::uint64_t prime : {2, 3, 5})
    if (state_->from <= prime && prime <= state_->to) out << prime << '\n';
  const auto run = [](const auto& add_phases) {
    ProgramBuilder builder(0);
    add_phases(builder);
    run_fused(std::move(builder).finish(), {});
  };
  run([&](ProgramBuilder& builder) { state_->add_sieving_primes(builder); });

  constexpr std::int64_t slice_bytes = 4 << 20;
  const auto bitmap = allocate<std::uint64_t>("sieve listing", slice_bytes / 8);
  const auto segment_counts =
      allocate<std::uint32_t>("sieve listing counts", slice_bytes / Stretch::team_segment);
  state_->for_each_window([&](std::int64_t window_byte, Wide first, Wide window_end) {
    run([&](ProgramBuilder& builder) { state_->add_large_primes(builder, window_byte); });
    for (Wide end = 0; first < window_end; first = end) {
      end = std::min(window_end, Wide{first_line(first) + slice_bytes} * wheel);
      const MapPrimes map{state_->stretch(first, end, state_->window_at(window_byte, first)),
                          bitmap.data(), segment_counts.data()};
      run([&](ProgramBuilder& builder) {
        state_->add_common(builder, "map primes", whole_segments(map.bytes()), map, 1);
      });
      const std::vector<std::uint64_t> words = download(bitmap);
      for (std::int64_t word = 0; word < map.bytes() / 8; ++word)
        for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
          out << wheel * map.first_byte + number_of(64 * word + lowest_set_bit(bits)) << '\n';
    }
  });
}

}  // namespace partita::sieve
