# What `cmake --install` and CPack deliver. The scripts find the program from share/partita.
include(CMakePackageConfigHelpers)

set_target_properties(partita PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS partita DESTINATION bin)
install(DIRECTORY benchmarks docs examples inputs DESTINATION share/partita)
install(FILES README.md DESTINATION share/partita)
install(DIRECTORY scripts/lib DESTINATION share/partita/scripts
  FILES_MATCHING PATTERN "*.py" PATTERN "packages.sh" PATTERN __pycache__ EXCLUDE)
# benchmarks/ includes these two.
install(FILES miniapp/stopwatch.hpp DESTINATION share/partita/miniapp)
install(FILES miniapp/workloads/seed.hpp DESTINATION share/partita/miniapp/workloads)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links")
foreach(script benchmark compare report scale)
  set(link "${PROJECT_BINARY_DIR}/links/partita-${script}")
  file(CREATE_LINK ../share/partita/scripts/${script} "${link}" SYMBOLIC)
  install(PROGRAMS scripts/${script} DESTINATION share/partita/scripts)
  install(FILES "${link}" DESTINATION bin)
endforeach()

install(TARGETS partitions EXPORT PartitaTargets DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY partitions DESTINATION include FILES_MATCHING PATTERN "*.hpp")
install(EXPORT PartitaTargets NAMESPACE Partita:: DESTINATION lib/cmake/Partita)
write_basic_package_version_file(PartitaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/PartitaConfig.cmake cmake/FindMETIS.cmake
  "${PROJECT_BINARY_DIR}/PartitaConfigVersion.cmake" DESTINATION lib/cmake/Partita)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "partita-${PROJECT_VERSION}-${PARTITA_BACKEND}")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
include(CPack)
