#include "miniapp/backend/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>
#include <memory>

namespace partita {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// The rest of the first line that starts with `key`.
std::string entry(const std::filesystem::path& file, const std::string& key = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);)
    if (line.rfind(key, 0) == 0)
      return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
  return "";
}

double number(const std::string& text, double otherwise) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return end == text.c_str() ? otherwise : value;
}

// A limit on any ancestor binds us too. File cache is left out: the kernel gives it back.
double control_group_room(const std::filesystem::path& root, std::filesystem::path group,
                          const char* limit_file, const char* used_key) {
  for (double room = unlimited;; group = group.parent_path()) {
    const std::filesystem::path folder = root / group.relative_path();
    room = std::min(room, number(entry(folder / limit_file), unlimited) -
                              number(entry(folder / "memory.stat", used_key), 0));
    if (!group.has_relative_path()) return room;
  }
}

double control_group_room() {
  double room = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.rfind("0::", 0) == 0)
      room = std::min(room, control_group_room("/sys/fs/cgroup", group, "memory.max", "anon "));
    else if (line.find(":memory:") != std::string::npos)
      room = std::min(room, control_group_room("/sys/fs/cgroup/memory", group,
                                               "memory.limit_in_bytes", "total_rss "));
  }
  return room;
}

}  // namespace

// x86 has a model name, POWER a "cpu", and Arm only the numbers of the maker and the core.
std::string cpu_name(const std::filesystem::path& cpuinfo) {
  for (const char* key : {"model name", "cpu\t"})
    if (std::string name = entry(cpuinfo, key); !name.empty()) return name;
  const std::string maker = entry(cpuinfo, "CPU implementer");
  const std::string core = entry(cpuinfo, "CPU part");
  const std::map<std::string, std::string> arm_cores{{"0x41 0xd0c", "Arm Neoverse N1"},
                                                     {"0x41 0xd40", "Arm Neoverse V1"},
                                                     {"0x41 0xd49", "Arm Neoverse N2"},
                                                     {"0x41 0xd4f", "Arm Neoverse V2"},
                                                     {"0x46 0x001", "Fujitsu A64FX"}};
  const auto known = arm_cores.find(maker + " " + core);
  if (known != arm_cores.end()) return known->second;
  return core.empty() ? "unknown CPU" : "Arm CPU (implementer " + maker + ", part " + core + ")";
}

double cpu_cache_bytes(const std::vector<int>& cpus, const std::filesystem::path& cpu_folders) {
  std::map<std::string, double> caches;  // by the CPUs that share each
  for (const int cpu : cpus) {
    const auto cache = [&](int index) {
      return cpu_folders / ("cpu" + std::to_string(cpu)) / "cache" /
             ("index" + std::to_string(index));
    };
    int last = 0;
    while (!entry(cache(last + 1) / "size").empty()) ++last;
    caches[entry(cache(last) / "shared_cpu_list")] = 1024 * number(entry(cache(last) / "size"), 0);
  }
  double bytes = 0;
  for (const auto& cache : caches) bytes += cache.second;
  return bytes;
}

int usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

double free_host_bytes() {
  double room = std::min(1024 * number(entry("/proc/meminfo", "MemAvailable"), unlimited),
                         control_group_room());
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
    room = std::min(room, static_cast<double>(address_space.rlim_cur) -
                              1024 * number(entry("/proc/self/status", "VmSize"), 0));
  return std::max(room, 0.0);
}

void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace partita
