// The sieve's memory, and the programs that work in it.
#pragma once

#include <ostream>

#include "miniapp/program/phase.hpp"
#include "miniapp/workloads/sieve/intervals.hpp"

namespace partita::sieve {

// Device memory for the numbers from `from` to `to`. It follows the square root of `to`.
double engine_bytes(std::uint64_t from, std::uint64_t to);

int default_segment();  // of a team, in bytes

class Engine {
 public:
  Engine(std::uint64_t from, std::uint64_t to, std::size_t most_intervals);
  ~Engine();

  // Whether there are large primes, whose pass is shared between intervals.
  bool has_windows() const;

  // A step that counts the primes of each interval. Interval n is partition n.
  Program counting_program(const Intervals& intervals) const;

  // Runs such a step once, fused, with segments of at most this many bytes.
  std::vector<std::uint64_t> count_once(const Intervals& intervals, int segment) const;

  std::vector<std::uint64_t> counts() const;
  void poison() const;

  // One prime a line, in order.
  void write_primes(std::ostream& out) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace partita::sieve
