// Numbers as people read them, beyond the library's own.
#pragma once

#include <cstdint>
#include <string>

#include "partita/benchmarking.hpp"

namespace partita {

std::string with_commas(std::int64_t count);  // 15,784
std::string as_bytes(double bytes);           // 962 MB
std::string counted(std::int64_t count, const char* one, const char* many);

}  // namespace partita
