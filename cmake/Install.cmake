# What `cmake --install` and CPack deliver. The scripts find the program from share/partita.
include(CMakePackageConfigHelpers)
set(config_folder lib/cmake/Partita)

install(TARGETS partita_launch EXPORT PartitaLaunchTargets
  DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT PartitaLaunchTargets NAMESPACE Partita:: DESTINATION ${config_folder})
install(DIRECTORY partita DESTINATION include FILES_MATCHING PATTERN "*.hpp")
install(FILES partitions/adapt.hpp partitions/box.hpp partitions/box_index.hpp
  partitions/halo_rules.hpp partitions/input_error.hpp partitions/layout.hpp
  partitions/schedule.hpp partitions/space_filling_curve.hpp partitions/task_graph.hpp
  DESTINATION include/partitions)
install(DIRECTORY partitions/exchange DESTINATION include/partitions FILES_MATCHING PATTERN "*.hpp")

# A Kokkos that the set-up built goes along, so that the installation outlives the checkout.
if(own_kokkos)
  install(DIRECTORY "${own_kokkos}/" DESTINATION lib/partita/kokkos USE_SOURCE_PERMISSIONS
    PATTERN "*.log" EXCLUDE PATTERN complete EXCLUDE)
  set(PARTITA_INSTALLED_KOKKOS_DIR
    [[${CMAKE_CURRENT_LIST_DIR}/../../partita/kokkos/lib/cmake/Kokkos]])
else()
  set(PARTITA_INSTALLED_KOKKOS_DIR "${Kokkos_DIR}")
endif()
configure_package_config_file(cmake/PartitaConfig.cmake.in PartitaConfig.cmake
  INSTALL_DESTINATION ${config_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(PartitaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/PartitaConfig.cmake"
  "${PROJECT_BINARY_DIR}/PartitaConfigVersion.cmake" DESTINATION ${config_folder})
install(DIRECTORY docs examples DESTINATION share/partita)
# The docs link to headers, and the comparisons with AMReX include two.
install(DIRECTORY miniapp partita partitions DESTINATION share/partita FILES_MATCHING PATTERN "*.hpp")
install(FILES CHANGELOG.md CITATION.cff CONTRIBUTING.md README.md DESTINATION share/partita)

if(PARTITA_MINIAPP)
  install(TARGETS partitions EXPORT PartitaPartitionsTargets
    DESTINATION lib INCLUDES DESTINATION include)
  install(EXPORT PartitaPartitionsTargets NAMESPACE Partita:: DESTINATION ${config_folder})
  install(DIRECTORY partitions DESTINATION include FILES_MATCHING PATTERN "*.hpp")

  set_target_properties(partita PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS partita DESTINATION bin)
  install(TARGETS partita_profiler DESTINATION lib)
  get_directory_property(benchmarks DIRECTORY benchmarks BUILDSYSTEM_TARGETS)
  install(TARGETS ${benchmarks} DESTINATION bin OPTIONAL)
  install(DIRECTORY benchmarks inputs DESTINATION share/partita)
  install(DIRECTORY scripts/lib DESTINATION share/partita/scripts
    FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links")
  foreach(script benchmark compare report scale)
    set(link "${PROJECT_BINARY_DIR}/links/partita-${script}")
    file(CREATE_LINK ../share/partita/scripts/${script} "${link}" SYMBOLIC)
    install(PROGRAMS scripts/${script} DESTINATION share/partita/scripts)
    install(FILES "${link}" DESTINATION bin)
  endforeach()
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "partita-${PROJECT_VERSION}-${PARTITA_BACKEND}")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
include(CPack)
