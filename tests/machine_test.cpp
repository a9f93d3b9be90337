// Decisions about machines that no test runs on, from their published values.
#include "miniapp/backend/machine.hpp"

#include "miniapp/backend/environment.hpp"
#include "miniapp/backend/host.hpp"
#include "miniapp/measure/memory.hpp"
#include "partita/backend/architecture.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

Environment environment_of(std::map<std::string, std::string> variables) {
  return [variables = std::move(variables)](const char* name) {
    const auto found = variables.find(name);
    return found == variables.end() ? nullptr : found->second.c_str();
  };
}

// These are the bounds beyond which the ptxas of CUDA 13.0 warns.
TEST(Machines, AMultiprocessorsThreadsFollowItsArchitecture) {
  EXPECT_EQ(detail::multiprocessor_threads(750), 1024);
  for (const int architecture : {860, 870, 880, 890, 1100, 1200, 1210})
    EXPECT_EQ(detail::multiprocessor_threads(architecture), 1536) << architecture;
  for (const int architecture : {800, 900, 1000, 1030})
    EXPECT_EQ(detail::multiprocessor_threads(architecture), 2048) << architecture;
  EXPECT_EQ(detail::fewest_multiprocessor_threads({800, 860, 900}), 1536);
}

TEST(Machines, EachLauncherIsRecognised) {
  const auto ranks_of = [](const std::map<std::string, std::string>& variables) {
    return launched_ranks(environment_of(variables));
  };
  EXPECT_EQ(ranks_of({}), 0);
  EXPECT_EQ(ranks_of({{"OMPI_COMM_WORLD_SIZE", "1"}, {"SLURM_STEP_NUM_TASKS", "4"}}), 1);
  EXPECT_EQ(ranks_of({{"PMI_RANK", "0"}, {"PMI_SIZE", "3"}}), 3);
  EXPECT_EQ(ranks_of({{"SLURM_PROCID", "0"}, {"SLURM_STEP_NUM_TASKS", "4"}}), 4);
  EXPECT_EQ(ranks_of({{"PALS_RANKID", "0"}, {"PALS_LOCAL_SIZE", "2"}}), 2);
  EXPECT_EQ(ranks_of({{"PALS_RANKID", "5"}, {"PALS_LOCAL_SIZE", "1"}}), 6);
  EXPECT_EQ(ranks_of({{"PMIX_RANK", "0"}}), 1);

  EXPECT_EQ(ranks_of({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}}), 0) << "a batch script";
  EXPECT_EQ(ranks_of({{"SLURM_PROCID", "0"}, {"SLURM_STEP_NUM_TASKS", "1"}}), 0) << "a shell";
}

TEST(Machines, TheUsersChoiceOfGpuStands) {
  const Environment none = environment_of({});
  const Environment visible = environment_of({{"KOKKOS_VISIBLE_DEVICES", "2,3"}});
  EXPECT_FALSE(gpu_is_chosen({"--kokkos-num-threads=2"}, 40601, none));
  EXPECT_TRUE(gpu_is_chosen({"--kokkos-map-device-id-by=random"}, 40601, none));
  EXPECT_TRUE(gpu_is_chosen({"--kokkos-device-id=1"}, 30401, none));
  EXPECT_TRUE(gpu_is_chosen({}, 40601, visible));
  EXPECT_FALSE(gpu_is_chosen({}, 30401, visible)) << "that Kokkos would give all ranks GPU 0";
}

TEST(Machines, CpusWithNoModelNameAreNamed) {
  const TemporaryFolder folder;
  const auto name_in = [&](const std::string& text) {
    return cpu_name(folder.write("info", text));
  };
  EXPECT_EQ(name_in("cpu family\t: 25\nmodel name\t: AMD EPYC 9654\n"), "AMD EPYC 9654");
  EXPECT_EQ(name_in("processor\t: 0\ncpu\t\t: POWER9, altivec supported\n"),
            "POWER9, altivec supported");
  EXPECT_EQ(name_in("CPU implementer\t: 0x41\nCPU part\t: 0xd4f\n"), "Arm Neoverse V2");
  EXPECT_EQ(name_in("CPU implementer\t: 0xc0\nCPU part\t: 0xac3\n"),
            "Arm CPU (implementer 0xc0, part 0xac3)");
}

TEST(Machines, TheCacheIsAllThatTheThreadsUse) {
  const TemporaryFolder folder;
  for (const int cpu : {0, 1, 8}) {
    const std::string caches = "cpu" + std::to_string(cpu) + "/cache/index";
    for (const char* index : {"0", "1", "2"}) folder.write(caches + index + "/size", "32K\n");
    folder.write(caches + "3/size", "32768K\n");
    folder.write(caches + "3/shared_cpu_list", cpu < 8 ? "0-7\n" : "8-15\n");
  }
  EXPECT_EQ(cpu_cache_bytes({0, 1}, folder.path("")), 32 << 20);
  EXPECT_EQ(cpu_cache_bytes({0, 1, 8}, folder.path("")), 64 << 20);
  EXPECT_EQ(cpu_cache_bytes({2}, folder.path("")), 0);

  EXPECT_EQ(gpu_cache_bytes("gfx942:sramecc+:xnack-", 4 << 20), 256 << 20);
  EXPECT_EQ(gpu_cache_bytes("gfx90a:sramecc+:xnack-", 8 << 20), 8 << 20);
}

TEST(Machines, AnApusMemoryCountsOnce) {
  EXPECT_EQ(shortfall_of({60, 90}, {128, 128}).needed, 60);
  const Shortfall apu = shortfall_of({60, 90}, {128, 128, true});
  EXPECT_EQ(apu.needed, 150);
  EXPECT_EQ(apu.available, 128);
  EXPECT_STREQ(shortfall_of({1, 90}, {128, 80}).memory, "GPU");
}

}  // namespace
}  // namespace partita::test
