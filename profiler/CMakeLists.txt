# The Kokkos Tools library behind `partita profile`. It links no Kokkos, so it serves any version.
add_library(partita_profiler MODULE callbacks.cpp fencing.cpp recorder.cpp)
set_target_properties(partita_profiler PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_compile_features(partita_profiler PRIVATE cxx_std_17)
target_include_directories(partita_profiler PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(partita_profiler PRIVATE ${PARTITA_HOST_ONLY})
target_link_libraries(partita_profiler PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
