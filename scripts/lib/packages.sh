# shellcheck shell=bash
# Installs missing Debian packages; on other systems, says what to install.

say() { printf 'partita: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 3
}

is_debian() { grep -qsE '^ID=debian$' /etc/os-release; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Elsewhere than on Debian this does nothing: CMake then names whatever is missing.
ensure_packages() {
  is_debian || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  as_root+=(env DEBIAN_FRONTEND=noninteractive)
  say "installing ${missing[*]}"
  {
    # Finishes an installation that was interrupted, which apt-get refuses to do.
    "${as_root[@]}" dpkg --configure --pending
    "${as_root[@]}" apt-get update -qq || say "some package lists could not be updated"
    "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
  } >&2 || die "could not install ${missing[*]}"
}

explain_requirements() {
  cat >&2 <<'TEXT'
partita: the build needs a C++17 compiler with OpenMP, CMake 3.22 or later, Ninja,
  Kokkos 3.4 to 5.x with the chosen backend, yaml-cpp, CLI11, fmt and nlohmann-json.
  Kokkos Kernels, METIS and HDF5 are optional. The tests need METIS, GoogleTest, primesieve,
  and Python 3 with PyYAML and matplotlib.
  With Spack:  spack install cmake ninja kokkos+openmp kokkos-kernels yaml-cpp cli11 fmt \
                 nlohmann-json metis hdf5~mpi googletest primesieve
  Then load them, or name their folders in CMAKE_PREFIX_PATH, and run this again.
TEXT
}
