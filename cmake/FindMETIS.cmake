find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
find_library(GKLIB_LIBRARY GKlib) # a library of its own from METIS 5.2 on

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(METIS REQUIRED_VARS METIS_LIBRARY METIS_INCLUDE_DIR)

set(METIS_LIBRARIES "${METIS_LIBRARY}")
if(GKLIB_LIBRARY)
  list(APPEND METIS_LIBRARIES "${GKLIB_LIBRARY}")
endif()
