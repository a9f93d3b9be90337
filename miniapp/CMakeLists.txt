# The files that include Kokkos. Only these go through the GPU compiler.
add_library(partita_kernels OBJECT
  backend/host_loops.cpp
  backend/blas_triad.cpp
  backend/machine.cpp
  backend/yardsticks.cpp
  fields/cells.cpp
  fields/field.cpp
  fields/mesh.cpp
  profile/loop_gain.cpp
  program/step.cpp
  program/step_exchanges.cpp
  program/tasks_phase.cpp
  tuned/launcher.cpp
  tuned/resolve.cpp
  workloads/average.cpp
  workloads/euler/chained.cpp
  workloads/euler/euler.cpp
  workloads/euler/lambda.cpp
  workloads/fusion_study.cpp
  workloads/pointwise.cpp
  workloads/sieve/engine.cpp
  workloads/sieve/host_sieve.cpp
  workloads/spread/spread.cpp
  workloads/stencil/direct.cpp
  workloads/stencil/ghosted.cpp
  workloads/stencil/lambda.cpp
  workloads/stencil/stencil.cpp
  workloads/stencil/step.cpp
  workloads/step/step.cpp
  workloads/triad.cpp)

# The other files that are timed, or that go through every cell.
add_library(partita_host OBJECT
  backend/host.cpp
  fields/storage.cpp
  measure/timing.cpp
  program/builder.cpp
  program/launchers.cpp
  program/shape.cpp
  oracle/canvases.cpp
  oracle/interfaces.cpp
  strategies/box_loop.cpp
  strategies/fused.cpp
  strategies/graph.cpp
  strategies/instances.cpp
  strategies/rebuilding.cpp
  strategies/separate.cpp
  strategies/stealing_pool.cpp
  strategies/tasks.cpp
  workloads/euler/oracle.cpp
  workloads/sieve/oracle.cpp
  workloads/sieve/sieve.cpp
  workloads/spread/particles.cpp
  workloads/stencil/oracle.cpp
  workloads/step/description.cpp
  workloads/step/oracle.cpp
  workloads/workload.cpp)

# Input, planning and reports. They take no time worth optimising them for.
add_library(partita_front OBJECT
  advise/advice.cpp
  advise/blocks.cpp
  advise/plan_sweep.cpp
  advise/run_sweep.cpp
  cli/command_line.cpp
  cli/commands.cpp
  cli/outputs.cpp
  cli/profile_command.cpp
  cli/progress.cpp
  fields/halo_options.cpp
  input/case.cpp
  input/layout_source.cpp
  input/option_help.cpp
  input/selection.cpp
  input/shapes.cpp
  input/step_options.cpp
  input/strategy_options.cpp
  input/workload_options.cpp
  measure/case_run.cpp
  measure/comparison.cpp
  measure/contenders.cpp
  measure/inspection.cpp
  measure/interruption.cpp
  measure/memory.cpp
  measure/phase_bounds.cpp
  measure/plain_verdict.cpp
  measure/results.cpp
  measure/rounds.cpp
  measure/tuning.cpp
  measure/variants.cpp
  measure/verdict.cpp
  profile/child.cpp
  profile/findings.cpp
  profile/groups.cpp
  profile/profile.cpp
  report/advice.cpp
  report/csv.cpp
  report/exports.cpp
  report/inspection.cpp
  report/json.cpp
  report/json_values.cpp
  report/profile.cpp
  report/report.cpp
  report/summary.cpp
  report/text.cpp
  report/tuning.cpp
  settings/document.cpp
  settings/setting.cpp
  support/output_file.cpp
  support/units.cpp
  support/value.cpp)

# What any code with kernels needs, the tests' too.
add_library(partita_kokkos INTERFACE)
target_link_libraries(partita_kokkos INTERFACE Partita::launch $<TARGET_NAME_IF_EXISTS:Kokkos::kokkoskernels>)
target_compile_definitions(partita_kokkos INTERFACE PARTITA_KOKKOS_KERNELS=$<BOOL:${KokkosKernels_FOUND}>)
if(PARTITA_BACKEND STREQUAL "cuda" AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(partita_kokkos INTERFACE --expt-relaxed-constexpr
    $<$<BOOL:${PARTITA_TESTS}>:-Xptxas=--warning-as-error>) # such as for impossible launch bounds
elseif(PARTITA_BACKEND STREQUAL "hip")
  # Or else adding a double is a loop of compare-and-swap. It is unsafe only in host memory.
  target_compile_options(partita_kokkos INTERFACE -munsafe-fp-atomics)
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${PARTITA_CPU_FLAG} ${Kokkos_ARCH})
configure_file(backend/configuration.hpp.in backend/configuration.hpp ESCAPE_QUOTES)
target_include_directories(partita_kernels PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(partita_kernels PRIVATE partitions partita_kokkos)

if(NOT PARTITA_BACKEND MATCHES "cuda|hip")
  # Without these, GCC vectorises neither a square root nor a limiter's division. They change no value.
  target_compile_options(partita_kernels PRIVATE -fno-math-errno -fno-trapping-math)
  # The made kernel says itself where it uses vectors.
  set_source_files_properties(workloads/step/step.cpp
    PROPERTIES COMPILE_OPTIONS "-fno-tree-vectorize;-fno-tree-slp-vectorize")
endif()

# With the sanitizers' checks in their unrolled loops, optimising these files takes minutes. The
# chain runs too often to go without, so it drops some checks, which the library's own tests keep.
if(PARTITA_SANITIZE)
  set_source_files_properties(workloads/step/step.cpp PROPERTIES COMPILE_OPTIONS -O0)
  set_property(SOURCE workloads/euler/chained.cpp APPEND PROPERTY COMPILE_OPTIONS
    -fno-sanitize=null,alignment,pointer-overflow,object-size -fno-sanitize-address-use-after-scope)
endif()

# yaml-cpp's target has a namespace from version 0.8 on.
set(yaml $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_link_libraries(partita_front PRIVATE partitions CLI11::CLI11 nlohmann_json::nlohmann_json ${yaml})
target_compile_options(partita_front PRIVATE ${PARTITA_HOST_ONLY} -Og)
target_link_libraries(partita_host PRIVATE partitions)
target_compile_options(partita_host PRIVATE ${PARTITA_HOST_ONLY})

# Much of the build's time goes to the same headers and templates, which a batch compiles once.
set_target_properties(partita_kernels partita_host partita_front partitions
  PROPERTIES UNITY_BUILD ${PARTITA_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 32)
# Kernels go in three batches of about equal time, each with the files that share most templates.
set_target_properties(partita_kernels PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(files partita_kernels SOURCES)
foreach(file IN LISTS files)
  if(file MATCHES "/euler/")
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP euler)
  elseif(file MATCHES "^(fields|profile|program)/|/stencil/")
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP mesh)
  else()
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP other)
  endif()
endforeach()

# A library of its own, so that switching MPI on compiles one file.
if(PARTITA_MPI)
  add_library(partita_ranks STATIC backend/ranks_mpi.cpp)
  target_link_libraries(partita_ranks PRIVATE MPI::MPI_CXX)
else()
  add_library(partita_ranks STATIC backend/ranks_single.cpp)
endif()
target_link_libraries(partita_ranks PRIVATE partitions)

add_library(partita_core STATIC
  $<TARGET_OBJECTS:partita_kernels> $<TARGET_OBJECTS:partita_host> $<TARGET_OBJECTS:partita_front>)
target_link_libraries(partita_core
  PUBLIC partitions partita_ranks PRIVATE partita_kokkos ${yaml} Threads::Threads)

add_executable(partita cli/main.cpp)
add_dependencies(partita partita_profiler)
target_link_libraries(partita PRIVATE partita_core partita_kokkos)
