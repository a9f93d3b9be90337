cmake_minimum_required(VERSION 3.22)
project(Partita VERSION 0.1.0 LANGUAGES CXX)

option(PARTITA_MINIAPP "Build the program and Partita::partitions too" ${PROJECT_IS_TOP_LEVEL})
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

# Inside another project, Partita takes that project's Kokkos, flags and build type.
if(PROJECT_IS_TOP_LEVEL)
  include(TopLevel)
elseif(PARTITA_MINIAPP)
  message(FATAL_ERROR "PARTITA_MINIAPP needs Partita to be the top-level project; turn it off")
elseif(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()

if(PARTITA_MINIAPP)
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(METIS REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(Threads REQUIRED)
  find_package(yaml-cpp REQUIRED)
  find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
  find_library(CSV_LIBRARY csv REQUIRED)
  if(PARTITA_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI REQUIRED COMPONENTS CXX)
  endif()
  if(PARTITA_HDF5)
    enable_language(C) # FindHDF5 needs it
    # HDF5's own config gives targets, which a project that links Partita would not have.
    set(HDF5_NO_FIND_PACKAGE_CONFIG_FILE ON)
    find_package(HDF5 COMPONENTS C)
  endif()
endif()

add_subdirectory(partitions)
add_subdirectory(partita library) # in the build folder, partita is the program

if(PARTITA_MINIAPP)
  add_subdirectory(profiler)
  # Only now, so that the libraries run on any CPU.
  add_compile_options(${PARTITA_CPU_FLAG})
  add_subdirectory(miniapp)
  set(unless_asked_for "")
  if(PARTITA_SANITIZE)
    set(unless_asked_for EXCLUDE_FROM_ALL) # the tests that run these are left out
  endif()
  add_subdirectory(benchmarks ${unless_asked_for})
  if(PARTITA_TESTS)
    enable_testing()
    add_subdirectory(examples ${unless_asked_for})
    add_subdirectory(tests)
  endif()
  if(PARTITA_TESTS OR PARTITA_FUZZ)
    add_subdirectory(tests/fuzz)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(Install)
endif()
