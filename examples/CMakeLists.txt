add_executable(own_kernel own_kernel.cpp)
target_link_libraries(own_kernel PRIVATE partita_core partita_kokkos)

# partitions/ is a project of its own, which a test builds against an installation.
add_library(deal OBJECT partitions/deal.cpp)
target_link_libraries(deal PRIVATE partitions)
