# Geometry and graphs: plain C++17, with no Kokkos.

# Both libraries hold these, which use no other library, so that Partita::launch needs only Kokkos.
add_library(partita_geometry OBJECT
  adapt.cpp
  block_tree.cpp
  box.cpp
  box_index.cpp
  exchange/builder.cpp
  exchange/fill.cpp
  exchange/flux_faces.cpp
  exchange/images.cpp
  exchange/loop_order.cpp
  exchange/remap.cpp
  exchange/source_finder.cpp
  exchange/staggered_fill.cpp
  exchange/value_planner.cpp
  layout.cpp
  leaves.cpp
  overlaps.cpp
  schedule.cpp
  space_filling_curve.cpp
  task_graph.cpp)
# As one file, its small functions are inlined into the loops that plan a halo.
set_target_properties(partita_geometry PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(partita_geometry PRIVATE cxx_std_17)
target_include_directories(partita_geometry PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(partita_geometry PRIVATE ${PARTITA_HOST_ONLY} -fno-semantic-interposition)
if(NOT PARTITA_MINIAPP)
  return()
endif()

add_library(partitions STATIC
  amr_generator.cpp
  assignment.cpp
  generators.cpp
  halo_plan.cpp
  layout_summary.cpp
  neighbour_graph.cpp
  rank_model.cpp
  readers/amrex.cpp
  readers/amrex_inputs.cpp
  readers/box_columns.cpp
  readers/box_table.cpp
  readers/deck.cpp
  readers/deck_dialect.cpp
  readers/deck_mesh.cpp
  readers/enzo.cpp
  readers/formula.cpp
  readers/layout_file.cpp
  readers/mapping.cpp
  readers/mesh_structure.cpp
  readers/parameters.cpp
  readers/parm_parse.cpp
  text/rows.cpp
  text/scanner.cpp
  text/table.cpp
  text/text.cpp
  whole_number.cpp
  $<TARGET_OBJECTS:partita_geometry>)
add_library(Partita::partitions ALIAS partitions)
target_compile_features(partitions PUBLIC cxx_std_17)
target_include_directories(partitions PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_link_libraries(partitions PUBLIC fmt::fmt)
target_compile_options(partitions PRIVATE ${PARTITA_HOST_ONLY})

# METIS and HDF5 are linked by path, so that a client's CMake need not find them again.
if(METIS_FOUND)
  target_sources(partitions PRIVATE metis.cpp)
  target_include_directories(partitions SYSTEM PRIVATE "${METIS_INCLUDE_DIR}")
  target_link_libraries(partitions PRIVATE ${METIS_LIBRARIES})
else()
  target_sources(partitions PRIVATE metis_absent.cpp)
endif()
if(HDF5_FOUND)
  target_sources(partitions PRIVATE readers/hdf5_output.cpp)
  target_include_directories(partitions SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
  foreach(library IN LISTS HDF5_C_LIBRARIES)
    if(TARGET ${library}) # from HDF5's own config, which a project that links Partita has not read
      get_target_property(file ${library} LOCATION)
      set(library "$<BUILD_INTERFACE:${library}>" "$<INSTALL_INTERFACE:${file}>")
    endif()
    target_link_libraries(partitions PRIVATE ${library})
  endforeach()
else()
  target_sources(partitions PRIVATE readers/hdf5_absent.cpp)
endif()

# A face that a fused multiply-add moved by one bit could move a deck's region by a block.
set_source_files_properties(readers/deck_dialect.cpp readers/deck_mesh.cpp
  PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
