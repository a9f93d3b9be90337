# scripts/benchmark builds this when it needs it, and builds the comparison with AMReX by itself.
add_executable(lambda_benchmark lambda.cpp)
set_target_properties(lambda_benchmark PROPERTIES OUTPUT_NAME partita-lambda-benchmark)
target_link_libraries(lambda_benchmark PRIVATE Partita::launch)
