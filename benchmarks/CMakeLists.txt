# scripts/benchmark builds these when it needs them, and builds the comparisons with AMReX by itself.
function(partita_add_benchmark name source)
  add_executable(${name}_benchmark ${source})
  set_target_properties(${name}_benchmark PROPERTIES OUTPUT_NAME partita-${name}-benchmark
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(${name}_benchmark PRIVATE Partita::launch)
endfunction()

foreach(name lambda halo gather chain regrid calls)
  partita_add_benchmark(${name} ${name}.cpp)
endforeach()
foreach(layout Left Right)
  string(TOLOWER ${layout} name)
  partita_add_benchmark(${name} order.cpp)
  target_compile_definitions(${name}_benchmark PRIVATE "PARTITA_IJK_VIEW=Kokkos::View<double***,Kokkos::Layout${layout}>")
endforeach()
foreach(name halo gather regrid calls left right)
  target_compile_definitions(${name}_benchmark PRIVATE PARTITA_ONLY_FUSED)
endforeach()
# No test runs these.
set_target_properties(chain_benchmark calls_benchmark left_benchmark right_benchmark PROPERTIES EXCLUDE_FROM_ALL ON)
if(NOT PARTITA_BACKEND MATCHES "cuda|hip")
  target_compile_options(chain_benchmark PRIVATE -fno-math-errno -fno-trapping-math)
endif()
