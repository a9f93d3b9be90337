# Writes found.cmake, which says where an installed Kokkos is and what it runs on by default.
cmake_minimum_required(VERSION 3.21)
project(KokkosProbe LANGUAGES CXX)

find_package(Kokkos QUIET)
if(Kokkos_FOUND AND Kokkos_VERSION VERSION_GREATER_EQUAL 3.4)
  # In the order in which Kokkos prefers them.
  foreach(device CUDA HIP SYCL OPENACC OPENMPTARGET OPENMP THREADS PTHREAD HPX SERIAL)
    if(device IN_LIST Kokkos_DEVICES)
      string(TOLOWER ${device} backend)
      file(WRITE "${PROJECT_BINARY_DIR}/found.cmake"
        "set(found_backend ${backend})\nset(found_folder [[${Kokkos_DIR}]])\n")
      break()
    endif()
  endforeach()
endif()
