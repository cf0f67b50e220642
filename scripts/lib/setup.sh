# Sourced by the scripts: finds or installs an MPI, the libraries and Python's tools, and builds.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$root" || exit

debian_packages=(g++ cmake ninja-build make python3-venv libbenchmark-dev libboost-dev
  libboost-regex-dev libcli11-dev libfmt-dev libhwloc-dev libhwy-dev libtomlplusplus-dev
  nlohmann-json3-dev libgmock-dev libgtest-dev)
cmake_flags=()
conda_prefix=

say() { printf '==> %s\n' "$*"; }
die() {
  printf '%s: error: %s\n' "$0" "$*" >&2
  exit 2
}
have() { command -v "$1" >/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" >&2
    die "'$*' failed"
  }
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
may_be_root() { ((EUID == 0)) || sudo -n true 2>/dev/null || [[ " $(id -Gn) " == *' sudo '* && -t 0 ]]; }

# Installs those of these Debian packages that are missing. Fails if it can't.
apt_install() {
  have apt-get || return 1
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  may_be_root || return 1
  say "Installing with apt: ${missing[*]}"
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_create PREFIX ARGUMENT...: an environment from conda-forge, unless that very one is there.
conda_create() {
  local prefix=$1 tool
  shift
  [[ -f $prefix/.complete && $(<"$prefix/.complete") == "$*" ]] && return
  for tool in micromamba mamba conda ""; do have "$tool" && break; done
  [[ $tool ]] || die "cannot install $*: that needs micromamba, mamba or conda on PATH. For" \
    "other ways, with apt or your own libraries, see docs/start/install.md"
  say "Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  quietly "$tool" create -y -p "$prefix" --override-channels -c conda-forge "$@"
  echo "$*" >"$prefix/.complete"
}

# use_conda NAME [PACKAGE...]: environment.yml and these packages, in .conda/NAME.
use_conda() {
  local packages
  conda_prefix=$root/.conda/$1
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^  - //p' environment.yml)
  conda_create "$conda_prefix" "${packages[@]}" "${@:2}"
  export PATH=$conda_prefix/bin:$PATH
  export CXX=${CXX:-$conda_prefix/bin/c++}
  # The site's MPI may need a newer C library than the one that conda's compiler links against.
  cmake_flags+=("-DCMAKE_PREFIX_PATH=$conda_prefix"
    "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined -Wl,-rpath,$conda_prefix/lib")
}

# Intel's own packages for pip, in .conda/intel.
use_intel_mpi() {
  export I_MPI_ROOT=$root/.conda/intel
  export MPIEXEC=${MPIEXEC:-$I_MPI_ROOT/bin/mpiexec} # its mpirun starts whichever is on PATH
  [[ -x $I_MPI_ROOT/bin/mpicxx ]] && return
  say "Installing Intel MPI with pip into $I_MPI_ROOT"
  quietly python3 -m venv "$I_MPI_ROOT"
  quietly "$I_MPI_ROOT/bin/pip" install impi-{rt,devel}==2021.18.1
  ln -s mpi/gfortran "$I_MPI_ROOT/include" # where its mpif90 looks for modules
}

# use_mpi WRAPPER: that compiler wrapper, and the launcher that belongs to it.
use_mpi() {
  have "$1" || die "no MPI compiler wrapper '$1'; use openmpi, mpich, openmpi5, mpich5, intel or a path"
  local wrapper name launcher
  wrapper=$(command -v "$1")
  name=${wrapper##*/}
  for launcher in mpirun mpiexec; do
    launcher=${wrapper%/*}/$launcher${name#"${name%%.*}"}
    [[ -x $launcher ]] && break
  done
  export MPIEXEC=${MPIEXEC:-$launcher}
  have "$MPIEXEC" || die "no launcher beside $wrapper; name one in MPIEXEC"
  cmake_flags+=("-DMPI_CXX_COMPILER=$wrapper")
  mpi_identity=$(realpath "$wrapper")
  say "Using $wrapper and $MPIEXEC"
}

# set_up_toolchain [MPI]: by default the MPI on PATH, or else Open MPI. Sets $build.
set_up_toolchain() {
  local mpi=${1:-} wrapper
  build=$root/build${mpi:+-$(basename "$mpi")}${CXX:+-$(basename "$CXX")}
  [[ $mpi ]] || mpi=$(command -v mpicxx || echo openmpi)
  case $mpi in
    openmpi5 | mpich5)
      use_conda "$mpi" "${mpi%5}=5" fortran-compiler
      wrapper=$conda_prefix/bin/mpicxx
      ;;
    intel)
      apt_install "${debian_packages[@]}" || use_conda site-mpi
      use_intel_mpi
      wrapper=$I_MPI_ROOT/bin/mpicxx
      ;;
    openmpi | mpich)
      wrapper=mpicxx.$mpi
      if ! apt_install "${debian_packages[@]}" "lib$mpi-dev" "${mpi/openmpi/openmpi-bin}"; then
        use_conda "$mpi" "$mpi"
        wrapper=$conda_prefix/bin/mpicxx
      fi
      ;;
    *)
      wrapper=$(command -v "$mpi" || echo "$mpi")
      ! have "$wrapper" || apt_install "${debian_packages[@]}" || use_conda site-mpi
      ;;
  esac
  use_mpi "$wrapper"
}

# configure [FLAG...]: prepares $build.
configure() {
  local generator=(-G Ninja)
  # CMake would keep the libraries of the MPI that it found first, as before a `module swap`.
  if [[ -f $build/mpi-wrapper && $(<"$build/mpi-wrapper") != "$mpi_identity" ]]; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
  fi
  [[ -f $build/CMakeCache.txt ]] && generator=()
  quietly cmake -B "$build" "${generator[@]}" "${cmake_flags[@]}" "$@"
  echo "$mpi_identity" >"$build/mpi-wrapper"
  export MPIBENCH_BUILD=$build
}

# At most 8: a login node is shared, and a compiler may take 1 GB.
job_count() { echo $(($(nproc) < 8 ? $(nproc) : 8)); }

# compile [TARGET...]
compile() {
  say "Building in ${build#"$root"/}"
  cmake --build "$build" --parallel "$(job_count)" --target "${@:-all}"
}

# set_up_python [EXTRAS]: the plot package in .venv, which goes first on PATH.
set_up_python() {
  local package=plots${1:+[$1]} stamp=.venv/.has-${1:-plots} python=python3
  [[ ! $conda_prefix && -x /usr/bin/python3 ]] && python=/usr/bin/python3
  if [[ ! $stamp -nt plots/pyproject.toml ]]; then
    say "Installing with pip into .venv: $package and what it needs"
    [[ -x .venv/bin/pip ]] || quietly "$python" -m venv .venv
    quietly .venv/bin/pip install --editable "./$package"
    touch "$stamp"
  fi
  export PATH=$root/.venv/bin:$PATH
}

allow_launching_as_root() {
  ((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# Prints the comment at the top of the calling script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$root/scripts/${0##*/}"; }
