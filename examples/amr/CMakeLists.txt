cmake_minimum_required(VERSION 3.22)
project(Amr CXX)

set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks
find_package(Partita REQUIRED)
add_executable(amr amr.cpp)
target_link_libraries(amr PRIVATE Partita::launch)

# Without these, GCC vectorises neither a square root nor a limiter's division. They change no value.
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  target_compile_options(amr PRIVATE -fno-math-errno -fno-trapping-math)
endif()

find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  target_link_libraries(amr PRIVATE MPI::MPI_CXX)
  target_compile_definitions(amr PRIVATE AMR_MPI)
endif()
