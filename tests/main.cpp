#include <gtest/gtest.h>

#include <optional>

#include "miniapp/backend/machine.hpp"

namespace {

// Starts Kokkos only when tests run, so that they can be listed on a machine with no GPU.
class KokkosEnvironment : public testing::Environment {
  void SetUp() override { runtime_.emplace(); }
  void TearDown() override { runtime_.reset(); }

  std::optional<partita::Runtime> runtime_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new KokkosEnvironment);
  return RUN_ALL_TESTS();
}
