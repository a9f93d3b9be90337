// The kernels that results are measured against.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "miniapp/backend/machine.hpp"

namespace partita {

// Unpartitioned, and written in plain OpenMP, CUDA or HIP. They run on the main instance.
void plain_triad(double* a, const double* b, double scale, const double* c, std::int64_t size);
void plain_scale(double* to, double scale, const double* from, std::int64_t size);

// Reads positive values as a sum would, and keeps no result.
void plain_read(double* values, std::int64_t size);

struct TriadPart {
  double* a;
  const double* b;
  const double* c;
  std::int64_t cells;
};

// What launches the triad of all parts at once, from a table of chunks, without Kokkos.
std::function<void()> plain_fused_triad(const std::vector<TriadPart>& parts, double scale);

// A Kokkos kernel that does nothing.
void empty_launch();

// The same in plain OpenMP, CUDA or HIP, which shows how much of a launch is the machine's.
void plain_empty_launch();

}  // namespace partita
