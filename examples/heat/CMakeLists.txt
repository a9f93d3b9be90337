cmake_minimum_required(VERSION 3.22)
project(Heat CXX)

set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks
find_package(Partita REQUIRED)
add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE Partita::launch)

find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  target_link_libraries(heat PRIVATE MPI::MPI_CXX)
  target_compile_definitions(heat PRIVATE HEAT_MPI)
endif()
