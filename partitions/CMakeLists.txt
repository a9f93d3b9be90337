# Geometry and graphs: plain C++17, with no Kokkos.
add_library(partitions STATIC
  amr_generator.cpp
  assignment.cpp
  box.cpp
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
  whole_number.cpp)
target_compile_features(partitions PUBLIC cxx_std_17)
target_include_directories(partitions PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_link_libraries(partitions PUBLIC fmt::fmt PRIVATE METIS::METIS)
target_compile_options(partitions PRIVATE ${PARTITA_HOST_ONLY})
