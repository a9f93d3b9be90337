// What Linux says about the host.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace partita {

std::string cpu_name(const std::filesystem::path& cpuinfo = "/proc/cpuinfo");

// All the last-level caches that these CPUs use. An EPYC has one for each few cores.
double cpu_cache_bytes(const std::vector<int>& cpus,
                       const std::filesystem::path& cpu_folders = "/sys/devices/system/cpu");

int usable_cpus();  // by the calling thread

// The memory this process can still take: the least of what the system, the process's control
// groups and its address-space limit allow.
double free_host_bytes();

// Asks for huge pages, since halo copies and large primes touch a new small page at every access.
void prefer_huge_pages(void* start, std::size_t bytes);

}  // namespace partita
