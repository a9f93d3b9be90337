// Numbers as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace partita {

std::string three_digits(double value);       // 0.987, 12.3, 4560
std::string with_commas(std::int64_t count);  // 15,784
std::string as_seconds(double seconds);       // 3.80 us
std::string as_bytes(double bytes);           // 962 MB
std::string counted(std::int64_t count, const char* one, const char* many);

}  // namespace partita
