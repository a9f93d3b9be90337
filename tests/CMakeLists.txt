find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(PRIMESIEVE_INCLUDE_DIR primesieve.hpp REQUIRED)
find_library(PRIMESIEVE_LIBRARY primesieve REQUIRED)
set(PARTITA_LAYOUTS "${PROJECT_SOURCE_DIR}/../shared/layouts" CACHE PATH
  "Layouts from real AMR codes; the tests that read them are skipped if they are absent")

add_library(library_tests OBJECT
  library/adapt_test.cpp
  library/chain_rules_test.cpp
  library/chain_team_test.cpp
  library/chain_test.cpp
  library/compare_test.cpp
  library/halo_order_test.cpp
  library/halo_test.cpp
  library/halo_views_test.cpp
  library/host_threads_test.cpp
  library/independent_test.cpp
  library/launch_test.cpp
  library/levels_test.cpp
  library/one_rank.cpp
  library/pack_test.cpp
  library/reduce_test.cpp
  library/tasks_test.cpp
  library/ties_test.cpp)
target_link_libraries(library_tests PRIVATE Partita::launch GTest::gmock)

# These run on one rank in the suite, and on several under MPI.
add_library(rank_tests OBJECT library/exchange_tasks_test.cpp library/flux_register_test.cpp
  library/gather_test.cpp library/remap_test.cpp library/staggered_test.cpp)
target_link_libraries(rank_tests PRIVATE Partita::launch GTest::gmock)

add_library(kernel_tests OBJECT
  arithmetic_test.cpp
  coverage_test.cpp
  euler_physics_test.cpp
  fields_test.cpp
  gpu_tilings_test.cpp
  ordering_test.cpp
  range_block_test.cpp
  spmv_test.cpp
  tools_test.cpp)
target_link_libraries(kernel_tests PRIVATE partitions partita_kokkos GTest::gmock)

add_library(host_tests OBJECT
  advise_test.cpp
  amrex_test.cpp
  amrex_inputs_test.cpp
  answers_test.cpp
  average_test.cpp
  budget_test.cpp
  deck_dialects_test.cpp
  deck_test.cpp
  euler_test.cpp
  failures_test.cpp
  faults_test.cpp
  geometry_test.cpp
  graph_test.cpp
  input_test.cpp
  lambda_test.cpp
  machine_test.cpp
  main.cpp
  outputs_test.cpp
  profile_test.cpp
  readers_test.cpp
  report_test.cpp
  selection_test.cpp
  shapes_test.cpp
  sieve_test.cpp
  spatial_order_test.cpp
  spread_test.cpp
  statistics_test.cpp
  stencil_test.cpp
  step_test.cpp
  support.cpp
  table_test.cpp
  verdict_test.cpp)
target_include_directories(host_tests SYSTEM PRIVATE "${PRIMESIEVE_INCLUDE_DIR}")
target_link_libraries(host_tests PRIVATE partitions GTest::gmock nlohmann_json::nlohmann_json)

# Most of the suite's time is compilation. These tests leave the work to the program, so their own
# code need not be optimised.
set_target_properties(host_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_compile_options(host_tests PRIVATE ${PARTITA_HOST_ONLY} -O0)
set_source_files_properties(spread_test.cpp stencil_test.cpp PROPERTIES COMPILE_OPTIONS -O1) # these have models
set_target_properties(library_tests rank_tests kernel_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 4)
target_compile_options(library_tests PRIVATE $<$<BOOL:${PARTITA_SANITIZE}>:-O0>)
target_compile_options(rank_tests PRIVATE $<$<BOOL:${PARTITA_SANITIZE}>:-O0>)

add_executable(partita_tests
  $<TARGET_OBJECTS:library_tests> $<TARGET_OBJECTS:rank_tests>
  $<TARGET_OBJECTS:kernel_tests> $<TARGET_OBJECTS:host_tests>)
target_link_libraries(partita_tests PRIVATE partita_core partita_kokkos GTest::gmock "${PRIMESIEVE_LIBRARY}")

# These repeat, at a size that would take the sanitizers minutes, what smaller tests do.
if(PARTITA_SANITIZE)
  string(JOIN ":" slow Answers.*Layouts Answers.AMillionCellsInParts *.LongThinBoxes Levels.Advection*
    Sieve.KnownCounts Sieve.TheLastNumbers* Sieve.RandomRanges* Sieve.SeveralWindows)
  set(filter TEST_FILTER "-${slow}")
endif()

include(GoogleTest)
gtest_discover_tests(partita_tests ${filter} DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  PROPERTIES TIMEOUT 600 ENVIRONMENT "PARTITA_LAYOUTS=${PARTITA_LAYOUTS}")

# GCC 12's ThreadSanitizer fails at start-up under newer kernels' random addresses, hence setarch.
# Docker forbids that by default.
if(PARTITA_BACKEND STREQUAL "openmp" AND NOT PARTITA_SANITIZE)
  add_executable(thread_tests threads_test.cpp
    ../partita/backend/feeders.cpp ../miniapp/strategies/stealing_pool.cpp)
  target_compile_options(thread_tests PRIVATE -O1 -g1 -fsanitize=thread)
  target_link_options(thread_tests PRIVATE -fsanitize=thread)
  target_link_libraries(thread_tests PRIVATE partitions GTest::gtest_main Threads::Threads)
  add_test(NAME Threads.UnderThreadSanitizer COMMAND setarch -R $<TARGET_FILE:thread_tests>)
  set_tests_properties(Threads.UnderThreadSanitizer PROPERTIES SKIP_REGULAR_EXPRESSION "failed to set personality")
endif()

# The loops' order is fixed for a whole program, so each has one of its own.
if(PARTITA_BACKEND STREQUAL "openmp")
  foreach(stars ** ***)
    string(LENGTH ${stars} rank)
    add_executable(ijk_view_${rank}d_tests library/ijk_view_test.cpp)
    target_compile_definitions(ijk_view_${rank}d_tests PRIVATE PARTITA_ONLY_FUSED "PARTITA_IJK_VIEW=Kokkos::View<double${stars}>")
    target_compile_options(ijk_view_${rank}d_tests PRIVATE -O0)
    target_link_libraries(ijk_view_${rank}d_tests PRIVATE Partita::launch GTest::gmock)
    add_test(NAME IjkView.OfRank${rank} COMMAND ijk_view_${rank}d_tests)
  endforeach()
endif()

add_executable(dense_sums dense_sums.cpp)
target_compile_features(dense_sums PRIVATE cxx_std_17)

# These run the built programs from outside.
set(programs "DENSE_SUMS=$<TARGET_FILE:dense_sums>"
  "PARTITA=$<TARGET_FILE:partita>"
  "OWN_WORKLOAD=$<TARGET_FILE:own_workload>"
  "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}"
  "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPICXX=${MPI_CXX_COMPILER}"
  "KOKKOS_FOLDER=${Kokkos_DIR}" "BACKEND=${PARTITA_BACKEND}" "CXX=${CMAKE_CXX_COMPILER}")
if(PARTITA_MPI)
  add_executable(halo_mpi_tests library/halo_mpi_test.cpp library/mpi_misuse_test.cpp
    $<TARGET_OBJECTS:rank_tests>)
  target_link_libraries(halo_mpi_tests PRIVATE Partita::launch MPI::MPI_CXX GTest::gmock)
  list(APPEND programs "HALO_MPI_TESTS=$<TARGET_FILE:halo_mpi_tests>")
endif()
foreach(suite scale streams report compare answers examples library released ranks profile)
  if(NOT PARTITA_SANITIZE AND (PARTITA_MPI OR NOT suite STREQUAL "ranks"))
    add_test(NAME Programs.${suite} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/programs"
      COMMAND Python3::Interpreter -B -m unittest ${suite}_test)
    set_tests_properties(Programs.${suite} PROPERTIES ENVIRONMENT "${programs}" TIMEOUT 600)
  endif()
endforeach()
