#include <gmock/gmock.h>

#include "miniapp/profile/findings.hpp"
#include "partitions/random.hpp"
#include "profiler/run_finder.hpp"

namespace partita::profile {
namespace {

using testing::HasSubstr;

// One second of 100 steps over 1,000 boxes.
Profile one_loop(Device device, double host_seconds, double fenced_seconds = 0) {
  Profile profile;
  profile.processes = profile.launching_threads = profile.threads_with_runs = 1;
  profile.seconds = 1;
  Events& kernel = profile.kernels.emplace_back(Events{"update", device});
  kernel.totals.count = 100'000;
  kernel.totals.time = static_cast<Nanoseconds>(1e14 * host_seconds);
  kernel.totals.fenced_count = fenced_seconds > 0 ? 1000 : 0;
  kernel.totals.fenced_time = static_cast<Nanoseconds>(1e12 * fenced_seconds);
  profile.runs = {{{"update"}, device, 100'000, 100, 1e5 * host_seconds}};
  return profile;
}

TEST(Profile, AHostSavesTheCostOfAllButOneLaunchInEachRun) {
  Profile profile = one_loop(Device::openmp, 8e-6);
  const Diagnosis diagnosis = diagnose(profile, LaunchCost{Device::openmp, 2e-6, 2e-6});
  EXPECT_NEAR(diagnosis.after_fusing->seconds(), 1 - 99'900 * 2e-6, 1e-9);
  EXPECT_THAT(diagnosis.findings.at(0).text, HasSubstr("'update' is launched about 1,000 times"));
  EXPECT_THAT(diagnose(profile, LaunchCost{Device::openmp, 1e-7, 1e-7}).verdict,
              HasSubstr("Launching them costs little"));
  EXPECT_THAT(diagnose(profile, std::nullopt).verdict, HasSubstr("built for openmp"));

  profile.threads_with_runs = 4;
  EXPECT_NEAR(*diagnose(profile, LaunchCost{Device::openmp, 2e-6, 2e-6}).saved_by_run[0],
              99'900 * 2e-6 / 4, 1e-9);
}

TEST(Profile, AHostsFasterLoopShortensOnlyTheWorkOfItsRuns) {
  const Profile profile = one_loop(Device::openmp, 8e-6);
  const Diagnosis diagnosis = diagnose(profile, LaunchCost{Device::openmp, 2e-6, 2e-6, 3});
  const double work = 0.8 - 99'900 * 2e-6;
  EXPECT_NEAR(diagnosis.after_fusing->most_seconds, 0.2 + work, 1e-9);
  EXPECT_NEAR(diagnosis.after_fusing->least_seconds, 0.2 + work / 3, 1e-9);
  EXPECT_THAT(diagnosis.verdict, testing::EndsWith("is predicted to save 200 ms (20%)."));
}

TEST(Profile, ADeviceSavesAllOfAShortKernelAndNothingOfALongOne) {
  const auto saved = [](double work) {
    return *diagnose(one_loop(Device::cuda, 5e-6, 8e-6 + work),
                     LaunchCost{Device::cuda, 4e-6, 8e-6})
                .saved_by_run[0];
  };
  EXPECT_NEAR(saved(0), 99'900 * 5e-6, 1e-6);
  EXPECT_NEAR(saved(3e-6), 99'900 * 5e-6, 1e-6);
  EXPECT_NEAR(saved(14e-6), 99'900 * 2e-6, 1e-6);
  EXPECT_EQ(saved(50e-6), 0);
}

TEST(Profile, KokkosOwnKernelsOnTheHostDoNotHideTheGpu) {
  Profile profile = one_loop(Device::cuda, 5e-6);
  profile.kernels.push_back({"Kokkos::View::initialization [u]", Device::serial});
  profile.kernels.back().totals.count = 1'000'000;
  EXPECT_EQ(profile.busiest_device(), Device::cuda);
}

TEST(Profile, KeepsTheFiveLargestFindings) {
  Profile profile = one_loop(Device::cuda, 4e-6);
  for (int n = 1; n <= 6; ++n)
    profile.runs.push_back({{"update"}, Device::cuda, 6000 * n, 1, 6000 * n * 4e-6});
  profile.fences.push_back({"after each box", Device::cuda});
  profile.fences[0].totals.count = 50'000;
  const Diagnosis diagnosis = diagnose(profile, LaunchCost{Device::cuda, 4e-6, 8e-6});
  std::vector<std::pair<std::string, long>> found;
  for (const Finding& finding : diagnosis.findings)
    found.emplace_back(finding.kind, std::lround(1000 * *finding.seconds));
  EXPECT_EQ(found, (decltype(found){{"launches", 400},
                                    {"fences", 200},
                                    {"launches", 144},
                                    {"launches", 120},
                                    {"launches", 96}}));
  EXPECT_THAT(diagnosis.findings[2].text, HasSubstr("may be time steps"));
}

TEST(Profile, NeitherClearsLaunchesInNoRunNorTakesTimeStepsForBoxes) {
  const LaunchCost cost{Device::openmp, 2e-6, 2e-6};
  Profile profile = one_loop(Device::openmp, 8e-6);
  profile.runs[0].repeats = 1;
  EXPECT_THAT(diagnose(profile, cost).verdict, HasSubstr("for boxes and not for time steps"));
  profile.runs.clear();
  const Diagnosis diagnosis = diagnose(profile, cost);
  EXPECT_THAT(diagnosis.verdict, HasSubstr("Launching takes about 200 ms (20%)"));
  EXPECT_EQ(diagnosis.findings.at(0).kind, "other launches");
}

TEST(Profile, QuantilesAreWithinABin) {
  Events events;
  events.totals.most = 1'000'000;
  for (Nanoseconds duration = 1000; duration <= 1'000'000; duration += 1000)
    events.totals.durations.add(duration);
  for (const double share : {0.1, 0.5, 0.9})
    EXPECT_NEAR(events.quantile_seconds(share), share * 1e-3, 0.125 * share * 1e-3);
}

TEST(Profile, EveryLaunchOfALoopOverBoxesIsInItsRun) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto length = static_cast<int>(random.between(1, RunFinder::longest_sequence));
    const auto boxes = static_cast<int>(random.between(1, 12));
    RunFinder finder;
    int in_runs = 0;
    for (int step = 0; step < 3; ++step) {
      for (int launch = 0; launch < boxes * length; ++launch)
        in_runs += finder.add(launch % length, 0).launches;
      EXPECT_EQ(finder.sequence().size(), boxes >= RunFinder::fewest_repeats ? length : 0);
      in_runs += finder.add(100 + step, 0).launches;
    }
    EXPECT_EQ(in_runs, boxes >= RunFinder::fewest_repeats ? 3 * boxes * length : 0);
  }
}

}  // namespace
}  // namespace partita::profile
