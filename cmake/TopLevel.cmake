# The options, Kokkos and flags of Partita's own build. None of them reaches a client.

set(PARTITA_BACKEND openmp CACHE STRING "serial, openmp, cuda or hip")
set(PARTITA_GPU_ARCH "" CACHE STRING "Such as sm_90 or gfx908; detected if empty")
option(PARTITA_NATIVE "Use this CPU's vector instructions; off for a binary that runs elsewhere" ON)
option(PARTITA_MPI "Run on several MPI ranks" OFF)
option(PARTITA_HDF5 "Read Parthenon's and Athena++'s outputs, if HDF5 is found" ON)
option(PARTITA_METIS "Offer the partitioner metis, if METIS is found" ON)
option(PARTITA_TESTS "Build the test suite" OFF)
option(PARTITA_SANITIZE "Check memory accesses and undefined behaviour at run time" OFF)
option(PARTITA_FUZZ "Build the libFuzzer targets, with the sanitizers; needs Clang" OFF)
option(PARTITA_UNITY_BUILD "Compile files in batches: a faster first build, and slower rebuilds" ON)
option(PARTITA_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(ProvideKokkos)

set(PARTITA_CPU_FLAG "")
if(PARTITA_NATIVE)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native PARTITA_HAS_MARCH_NATIVE)
  if(PARTITA_HAS_MARCH_NATIVE)
    set(PARTITA_CPU_FLAG -march=native)
  else()
    set(PARTITA_CPU_FLAG -mcpu=native)
  endif()
endif()
add_compile_options(-Wall -Wextra $<$<BOOL:${PARTITA_WERROR}>:-Werror>)

if(PARTITA_SANITIZE OR PARTITA_FUZZ)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
    $<$<BOOL:${PARTITA_FUZZ}>:-fsanitize=fuzzer-no-link>
    $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>) # checked loops cannot be vectorised
  add_link_options(-fsanitize=address,undefined)
endif()

# hipcc and nvcc_wrapper would compile every file for the GPU too.
set(PARTITA_HOST_ONLY $<$<STREQUAL:${PARTITA_BACKEND},hip>:-xc++>)
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
  set(PARTITA_HOST_ONLY --host-only)
endif()
