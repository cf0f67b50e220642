# Writes OUTPUT, a C++ file that holds the text of lib/experiments/ and of the GPU kernels under SOURCE_DIR.
file(GLOB_RECURSE paths RELATIVE ${SOURCE_DIR} ${SOURCE_DIR}/lib/experiments/*.[ch]pp
     ${SOURCE_DIR}/lib/device/kernels/*.cu ${SOURCE_DIR}/lib/device/kernels/*.hpp)
set(entries "")
foreach(path IN LISTS paths)
  file(READ ${SOURCE_DIR}/${path} text)
  string(APPEND entries "{\"${path}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"show/source.hpp\"
std::span<const mpibench::show::SourceFile> mpibench::show::embedded_sources() {
using namespace std::literals;  // else Clang counts the letters, and gives up
static constexpr SourceFile files[] = {${entries}};
return files;
}
")
