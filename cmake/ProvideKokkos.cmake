# Finds an installed Kokkos whose default execution space is PARTITA_BACKEND, or else builds Debian's.
# Kokkos Kernels is used if it is found.

if(NOT PARTITA_BACKEND MATCHES "^(serial|openmp|cuda|hip)$")
  message(FATAL_ERROR "PARTITA_BACKEND must be serial, openmp, cuda or hip, not '${PARTITA_BACKEND}'")
endif()
set(PARTITA_KOKKOS_CACHE "${PROJECT_SOURCE_DIR}/build/kokkos" CACHE PATH
  "Where Kokkos is downloaded and built if none is installed")

# Asks a project of its own, since the targets of an unsuitable Kokkos could not be taken back.
function(partita_find_installed_kokkos folder_variable)
  set(probe "${PROJECT_BINARY_DIR}/kokkos-probe")
  file(REMOVE_RECURSE "${probe}")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kokkos-probe" -B "${probe}"
      -G "${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
      "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" "-DKokkos_ROOT=${Kokkos_ROOT}"
      "-DKokkos_DIR=${Kokkos_DIR}"
    OUTPUT_QUIET ERROR_VARIABLE errors)
  set(found_backend "")
  include("${probe}/found.cmake" OPTIONAL)
  if(found_backend STREQUAL PARTITA_BACKEND)
    set(${folder_variable} "${found_folder}" PARENT_SCOPE)
  elseif(Kokkos_ROOT OR Kokkos_DIR)
    message(FATAL_ERROR "'${Kokkos_ROOT}${Kokkos_DIR}' holds no Kokkos 3.4 or later whose default "
      "execution space is ${PARTITA_BACKEND}. ${errors}")
  elseif(found_backend)
    message(NOTICE "partita: passing over the ${found_backend} Kokkos in ${found_folder}")
  endif()
endfunction()

function(partita_detect_gpu arch_variable)
  if(PARTITA_BACKEND STREQUAL "cuda")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE answer ERROR_QUIET)
    set(pattern "^([0-9]+)\\.([0-9])")
    set(prefix sm_)
    set(arch sm_90)
  else()
    execute_process(COMMAND rocm_agent_enumerator OUTPUT_VARIABLE answer ERROR_QUIET)
    set(pattern "gfx([1-9])([0-9a-f]+)")
    set(prefix gfx)
    set(arch gfx908)
  endif()
  if(answer MATCHES "${pattern}")
    set(arch "${prefix}${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
  else()
    message(NOTICE "partita: no GPU found, so building for ${arch}; PARTITA_GPU_ARCH names another")
  endif()
  set(${arch_variable} "${arch}" PARENT_SCOPE)
endfunction()

function(partita_build_kokkos prefix_variable)
  set(prefix "${PARTITA_KOKKOS_CACHE}/${PARTITA_BACKEND}")
  set(arch "")
  if(PARTITA_BACKEND MATCHES "cuda|hip")
    set(arch "${PARTITA_GPU_ARCH}")
    if(NOT arch)
      partita_detect_gpu(arch)
    endif()
    string(APPEND prefix "-${arch}")
  endif()
  if(NOT EXISTS "${prefix}/complete")
    execute_process(
      COMMAND "${PROJECT_SOURCE_DIR}/scripts/lib/build-kokkos" "${PARTITA_BACKEND}" "${prefix}"
        "${PARTITA_KOKKOS_CACHE}" "${CMAKE_CXX_COMPILER}" "${arch}"
      RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "Kokkos could not be built; the reason is above")
    endif()
  endif()
  set(${prefix_variable} "${prefix}" PARENT_SCOPE)
endfunction()

partita_find_installed_kokkos(installed_kokkos)
if(installed_kokkos)
  set(Kokkos_DIR "${installed_kokkos}")
else()
  partita_build_kokkos(own_kokkos)
  set(Kokkos_DIR "${own_kokkos}/lib/cmake/Kokkos")
  set(KokkosKernels_DIR "${own_kokkos}/lib/cmake/KokkosKernels")
endif()
find_package(Kokkos REQUIRED)
# Kokkos_ROOT does not apply to another package, even one in the same prefix.
find_package(KokkosKernels QUIET HINTS "${Kokkos_DIR}/..")
# Search afresh next time, in case Kokkos_ROOT or the GPU has changed.
unset(KokkosKernels_DIR CACHE)

message(NOTICE "partita: using Kokkos ${Kokkos_VERSION} from ${Kokkos_DIR}")
if(NOT KokkosKernels_FOUND)
  message(NOTICE "partita: no Kokkos Kernels; the library triad and the spmv test are left out")
endif()
