cmake_minimum_required(VERSION 3.22)
project(Euler CXX)

set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks
find_package(Partita REQUIRED)
add_executable(euler euler.cpp)
target_include_directories(euler PRIVATE ../..) # for the mini-app's formulas
target_link_libraries(euler PRIVATE Partita::launch)
