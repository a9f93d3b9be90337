add_executable(own_workload own_workload.cpp)
target_link_libraries(own_workload PRIVATE partita_core partita_kokkos)

# The folders are projects of their own, which tests build against an installation.
add_executable(amr EXCLUDE_FROM_ALL amr/amr.cpp)
target_link_libraries(amr PRIVATE Partita::launch)
add_executable(euler euler/euler.cpp)
target_link_libraries(euler PRIVATE Partita::launch)
add_executable(heat heat/heat.cpp)
target_link_libraries(heat PRIVATE Partita::launch)
add_library(deal OBJECT partitions/deal.cpp)
target_link_libraries(deal PRIVATE partitions)
