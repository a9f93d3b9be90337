# scripts/benchmark builds these when it needs them, and builds the comparisons with AMReX by itself.
add_executable(lambda_benchmark lambda.cpp)
set_target_properties(lambda_benchmark PROPERTIES OUTPUT_NAME partita-lambda-benchmark)
target_link_libraries(lambda_benchmark PRIVATE Partita::launch)

add_executable(halo_benchmark halo.cpp)
set_target_properties(halo_benchmark PROPERTIES OUTPUT_NAME partita-halo-benchmark)
target_link_libraries(halo_benchmark PRIVATE Partita::launch)

add_executable(chain_benchmark chain.cpp)
set_target_properties(chain_benchmark PROPERTIES OUTPUT_NAME partita-chain-benchmark)
target_link_libraries(chain_benchmark PRIVATE Partita::launch)
if(NOT PARTITA_BACKEND MATCHES "cuda|hip")
  target_compile_options(chain_benchmark PRIVATE -fno-math-errno -fno-trapping-math)
endif()

add_executable(regrid_benchmark regrid.cpp)
set_target_properties(regrid_benchmark PROPERTIES OUTPUT_NAME partita-regrid-benchmark)
target_link_libraries(regrid_benchmark PRIVATE Partita::launch)
