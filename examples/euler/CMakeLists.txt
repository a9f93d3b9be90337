cmake_minimum_required(VERSION 3.22)
project(Euler CXX)

set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks
find_package(Partita REQUIRED)
add_executable(euler euler.cpp)
target_link_libraries(euler PRIVATE Partita::launch)

# Without these, GCC vectorises neither a square root nor a limiter's division. They change no value.
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  target_compile_options(euler PRIVATE -fno-math-errno -fno-trapping-math)
endif()
