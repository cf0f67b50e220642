# Parsing these headers is most of the time that a file takes to compile. A compiler cache does
# better without them.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# mpibench_precompile(NAME [HEADER...]): a target to REUSE_FROM.
function(mpibench_precompile name)
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional>
    <map> <memory> <numeric> <optional> <set> <span> <string> <variant> <vector> <fmt/format.h>
    ${ARGN})
endfunction()
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  add_compile_options(-pthread)  # some MPIs add it, and a precompiled header has to agree
endif()
mpibench_precompile(common_headers)

# mpibench_join(TARGET): compiles several of its files at a time, which then share their templates
# and take half as long. Their private names have to differ.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10 CACHE STRING
    "Files compiled as one. 0 is all of a folder: a faster first build, and slower ones after a change")
function(mpibench_join target)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  endif()
endfunction()

# mpibench_library(FOLDER [OBJECT|MODULE] [JOINED] [PUBLIC ...] [PRIVATE ...] [WITHOUT SUBFOLDER]):
# lib/FOLDER as a target that has the folder's last name, such as mpibench::mpi for system/mpi.
function(mpibench_library folder)
  cmake_path(GET folder FILENAME name)
  cmake_parse_arguments(arg "OBJECT;MODULE;JOINED" "WITHOUT" "PUBLIC;PRIVATE" ${ARGN})
  set(kind STATIC)
  if(arg_OBJECT)
    set(kind OBJECT)
  elseif(arg_MODULE)
    set(kind MODULE)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/${folder}/*.cpp)
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "/lib/${folder}/${arg_WITHOUT}/[^/]*$")
  endif()
  add_library(mpibench_${name} ${kind} ${sources})
  add_library(mpibench::${name} ALIAS mpibench_${name})
  # A folder with a link to this one alone, so that a target sees only the headers of what it links.
  set(view ${PROJECT_BINARY_DIR}/views/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/lib/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/lib/${folder} ${view}/lib/${folder} SYMBOLIC)
  target_include_directories(mpibench_${name} PUBLIC ${view}/lib)
  target_link_libraries(mpibench_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_precompile_headers(mpibench_${name} REUSE_FROM common_headers)
  if(arg_JOINED)
    mpibench_join(mpibench_${name})
  endif()
endfunction()

# Adds the version, commit, compiler and flags to a target. The commit is looked up at each build.
function(mpibench_add_build_info target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}" flags)
  set(source ${PROJECT_BINARY_DIR}/build_info.cpp)
  add_custom_target(build_info
    COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${source}
            -DVERSION=${PROJECT_VERSION} "-DFLAGS=${flags}"
            "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
            -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake
    BYPRODUCTS ${source} VERBATIM)
  target_sources(${target} PRIVATE ${source})
  # After fmt's headers, GCC defines __OPTIMIZE__ even in an unoptimised build.
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                                                   SKIP_UNITY_BUILD_INCLUSION ON)
  add_dependencies(${target} build_info)
endfunction()
