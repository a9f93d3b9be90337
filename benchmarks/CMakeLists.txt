# scripts/benchmark builds these when it needs them, and builds the comparisons with AMReX by itself.
foreach(name lambda halo gather chain regrid)
  add_executable(${name}_benchmark ${name}.cpp)
  set_target_properties(${name}_benchmark PROPERTIES OUTPUT_NAME partita-${name}-benchmark)
  target_link_libraries(${name}_benchmark PRIVATE Partita::launch)
endforeach()
# It takes over a minute to compile, and no test runs it.
set_target_properties(chain_benchmark PROPERTIES EXCLUDE_FROM_ALL ON)
if(NOT PARTITA_BACKEND MATCHES "cuda|hip")
  target_compile_options(chain_benchmark PRIVATE -fno-math-errno -fno-trapping-math)
endif()
