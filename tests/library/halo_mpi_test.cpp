// A program of its own, for mpiexec. Every rank makes the same meshes.
#include "partita/mpi.hpp"
#include "tests/library/mesh_fields.hpp"
#include "tests/library/ranks.hpp"

namespace partita::library_test {
namespace {

int ranks_in(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

TEST(HaloUnderMpi, FillsAsADenseArraySays) {
  for (const Levels levels : {Levels::one, Levels::leaves, Levels::nested}) {
    for (int seed = 0; seed < 25; ++seed) {
      const RandomMesh mesh(seed, levels, ranks_in(MPI_COMM_WORLD));
      const Buffers buffers = seed % 2 == 0 ? Buffers::automatic : Buffers::staged;
      const RankOfMesh own(mesh, distribution(MPI_COMM_WORLD, mesh.owners, buffers));
      own.halo.fill(own.doubles.pack);         // messages of another size
      for (const double scale : {3.0, 1.0}) {  // and then the same ones twice, with new values
        own.reset(scale);
        own.begin();
        own.halo.end();
      }
      EXPECT_EQ(own.difference(RankOfMesh::filled), "") << "seed " << seed;
    }
  }
}

TEST(HaloUnderMpi, AveragesDown) {
  for (int seed = 0; seed < 25; ++seed) {
    const RandomMesh mesh(seed, Levels::nested, ranks_in(MPI_COMM_WORLD));
    const RankOfMesh own(mesh, distribution(MPI_COMM_WORLD, mesh.owners));
    own.average_down();
    EXPECT_EQ(own.difference(RankOfMesh::averaged), "") << "seed " << seed;
  }
}

TEST(HaloUnderMpi, KeepsToItsCommunicatorAndOutOfTheUsersMessages) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  int word = 0;
  MPI_Request anything;
  MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &anything);

  for (int seed = 0; seed < 5; ++seed) {
    const RandomMesh mesh(seed + 10 * (rank % 2), Levels::one, ranks_in(half));
    const RankOfMesh own(mesh, distribution(half, mesh.owners));
    own.begin();
    own.halo.end();
    EXPECT_EQ(own.difference(RankOfMesh::filled), "") << "seed " << seed;
  }

  MPI_Status status;
  MPI_Cancel(&anything);
  MPI_Wait(&anything, &status);
  int cancelled = 0;
  MPI_Test_cancelled(&status, &cancelled);
  EXPECT_TRUE(cancelled);
  MPI_Comm_free(&half);
}

TEST(HaloUnderMpi, GivesEveryRankANumberForEachBox) {
  const RandomMesh mesh(3, Levels::leaves, rank_count());
  const Halo halo(Exec(), mesh.layout, mesh.spec, on_ranks(mesh.owners));
  std::vector<int> own, all;
  for (const int p : halo.own_boxes()) own.push_back(3 - p);
  for (int p = 0; p < mesh.layout.size(); ++p) all.push_back(3 - p);
  EXPECT_EQ(halo.allgather(own), all);
}

}  // namespace

int rank_count() { return ranks_in(MPI_COMM_WORLD); }
Distribution on_ranks(const std::vector<int>& owners) {
  return distribution(MPI_COMM_WORLD, owners);
}

double sum_over_ranks(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

}  // namespace partita::library_test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
