# The library that users link. It needs Kokkos and the geometry in partitions/, and nothing else.
add_library(partita_launch STATIC
  amr/flux_state.cpp
  amr/flux_tables.cpp
  backend/feeders.cpp
  backend/instance.cpp
  backend/instance_set.cpp
  backend/kernel_graph.cpp
  backend/tile_launch.cpp
  chain/gather_order.cpp
  chain/outline.cpp
  chain/record_tables.cpp
  chain/rings.cpp
  chain/shape.cpp
  chain/tables.cpp
  compare.cpp
  compare/saved_packs.cpp
  compare/statistics.cpp
  compare/trial.cpp
  compare/verdict.cpp
  compare_result.cpp
  distribution.cpp
  exchange_tasks.cpp
  graph_scheduler.cpp
  halo.cpp
  halo/exchange.cpp
  halo/gather_tables.cpp
  halo/mesh.cpp
  halo/region_table.cpp
  halo/state.cpp
  halo/transfer.cpp
  halo/views.cpp
  halo_outline.cpp
  instance_scheduler.cpp
  launch/chunk_table.cpp
  launch/int_box.cpp
  launch/plan_tables.cpp
  launch/policy.cpp
  launch/recording.cpp
  launch/spatial_order.cpp
  pack/captures.cpp
  pack/pack_record.cpp
  plan.cpp
  ranks/agreement.cpp
  remap.cpp
  support/text.cpp
  $<TARGET_OBJECTS:partita_geometry>)
add_library(Partita::launch ALIAS partita_launch)
# As one file it parses Kokkos once, which is most of its time.
set_target_properties(partita_launch PROPERTIES
  EXPORT_NAME launch POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(partita_launch PUBLIC cxx_std_17)
target_include_directories(partita_launch PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_link_libraries(partita_launch PUBLIC Kokkos::kokkos PRIVATE Threads::Threads)
