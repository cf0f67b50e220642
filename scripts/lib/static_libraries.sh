# Sourced by scripts/make-archive: a compiler for an old C library, and static libraries made with it.
# shellcheck shell=bash
# shellcheck disable=SC2154  # setup.sh has $root

# RHEL 8 has glibc 2.28. GCC 12 is Debian 12's too, so that both builds get the same loops.
toolchain=$root/.conda/archive
header_packages=(cli11=2.4 libboost-headers=1.85 nlohmann_json=3.11 tomlplusplus=3.3)

# conda_licence PREFIX PACKAGE FOLDER
conda_licence() {
  local unpacked
  unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$1/conda-meta/$2"-[0-9]*.json)
  mkdir -p "$3"
  cp -r "$unpacked/info/licenses/." "$3"
}

# download_sources FOLDER PACKAGE...: Debian's, since conda-forge has these only as shared libraries.
# With lists of its own, apt needs no root and changes nothing.
download_sources() {
  have apt-get || die "the libraries' sources come from apt, so this needs Debian or Ubuntu"
  local folder=$1 package
  shift
  mkdir -p "$folder/apt/lists/partial"
  # shellcheck disable=SC2016  # apt fills these in
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' | sort -u >"$folder/apt/sources.list"
  local apt=(apt-get -o "Dir::Etc::SourceList=$folder/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt")
  "${apt[@]}" update &>"$folder/apt/update.log" || true # a third party's may have no sources
  (cd "$folder" && quietly "${apt[@]}" source --download-only "$@")
  for package; do quietly dpkg-source --extract "$folder/$package"_*.dsc "$folder/$package"; done
}

# install_with_cmake SOURCE PREFIX [FLAG...]
install_with_cmake() {
  quietly cmake -S "$1" -B "$1/built" -G Ninja -DCMAKE_BUILD_TYPE=Release "-DCMAKE_INSTALL_PREFIX=$2" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON "${@:3}"
  quietly cmake --build "$1/built" --parallel "$(job_count)" --target install
}

# set_up_static_libraries PREFIX: they go there, with the licences of all that is linked.
set_up_static_libraries() {
  conda_create "$toolchain" gxx=12 sysroot_linux-64=2.28 cmake=3 ninja make pkg-config "${header_packages[@]}"
  export PATH=$toolchain/bin:$PATH CC=$toolchain/bin/gcc CXX=$toolchain/bin/g++
  # conda's compiler would have every program look for libraries in this folder, on any machine.
  sed -i 's/%{!static:-rpath [^}]*}//' "$toolchain"/lib/gcc/*/*/specs
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS # such as -march=native
  [[ $1/.complete -nt ${BASH_SOURCE[0]} ]] && return

  say "Building fmt, Google Benchmark, Highway and hwloc as static libraries"
  local sources=$1/sources package
  rm -rf "$1"
  download_sources "$sources" benchmark fmtlib highway hwloc
  install_with_cmake "$sources/fmtlib" "$1" -DFMT_{TEST,DOC}=OFF
  install_with_cmake "$sources/benchmark" "$1" -DBENCHMARK_ENABLE_{TESTING,WERROR}=OFF \
    "-DGIT_VERSION=$(sed -n '1s/.*(\([0-9.]*\).*/\1/p' "$sources/benchmark/debian/changelog")"
  install_with_cmake "$sources/highway" "$1" -DHWY_ENABLE_{TESTS,EXAMPLES,CONTRIB}=OFF
  (
    cd "$sources/hwloc" || exit
    quietly ./configure "--prefix=$1" --localstatedir=/var --enable-static --with-pic \
      "CFLAGS=-O1 -fmacro-prefix-map=$sources/=" --disable-{shared,cairo,io,libudev,libxml2}
    quietly make -j "$(job_count)" install SUBDIRS='include hwloc'
  )

  for package in benchmark fmtlib highway hwloc; do
    mkdir -p "$1/licences/$package"
    find "$sources/$package" -maxdepth 1 \( -name 'LICENSE*' -o -name COPYING \) \
      -exec cp -t "$1/licences/$package" {} +
  done
  for package in "${header_packages[@]%=*}"; do conda_licence "$toolchain" "$package" "$1/licences/$package"; done
  cp -rL "$toolchain/share/licenses/gcc" "$1/licences/gcc"
  touch "$1/.complete"
}
