# Geometry and graphs: plain C++17, with no Kokkos.

# Both libraries hold Box, so that Partita::launch needs neither fmt nor METIS.
add_library(partita_box OBJECT box.cpp)
set_target_properties(partita_box PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(partita_box PRIVATE cxx_std_17)
target_include_directories(partita_box PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(partita_box PRIVATE ${PARTITA_HOST_ONLY})
if(NOT PARTITA_MINIAPP)
  return()
endif()

add_library(partitions STATIC
  amr_generator.cpp
  assignment.cpp
  box_index.cpp
  generators.cpp
  halo_plan.cpp
  layout.cpp
  layout_summary.cpp
  neighbour_graph.cpp
  overlaps.cpp
  rank_model.cpp
  readers/amrex.cpp
  readers/box_table.cpp
  readers/enzo.cpp
  readers/layout_file.cpp
  readers/mapping.cpp
  readers/scanner.cpp
  schedule.cpp
  shared_halos.cpp
  space_filling_curve.cpp
  stencil_graph.cpp
  task_graph.cpp
  whole_number.cpp
  $<TARGET_OBJECTS:partita_box>)
add_library(Partita::partitions ALIAS partitions)
target_compile_features(partitions PUBLIC cxx_std_17)
target_include_directories(partitions PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_link_libraries(partitions PUBLIC fmt::fmt PRIVATE METIS::METIS)
target_compile_options(partitions PRIVATE ${PARTITA_HOST_ONLY})
