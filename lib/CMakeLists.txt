# These know no MPI.
mpibench_library(support JOINED WITHOUT toml PUBLIC fmt::fmt PRIVATE Boost::headers)
target_include_directories(mpibench_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
mpibench_library(device PUBLIC mpibench::support PRIVATE ${CMAKE_DL_LIBS})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS device/kernels/kernels.ptx)
file(READ device/kernels/kernels.ptx ptx)
file(CONFIGURE OUTPUT embedded/kernels.ptx.inc CONTENT "R\"ptx(@ptx@)ptx\"" @ONLY)
target_include_directories(mpibench_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
mpibench_library(support/toml PUBLIC mpibench::support PRIVATE tomlplusplus::tomlplusplus)
mpibench_library(stats JOINED PUBLIC mpibench::support PRIVATE Boost::headers)
mpibench_library(results JOINED PUBLIC mpibench::support PRIVATE Boost::headers nlohmann_json::nlohmann_json)
mpibench_library(program/profile PUBLIC mpibench::support PRIVATE nlohmann_json::nlohmann_json)
mpibench_library(program/preload PUBLIC mpibench::support PRIVATE ${CMAKE_DL_LIBS})
mpibench_library(analysis JOINED PUBLIC mpibench::results mpibench::profile mpibench::stats PRIVATE mpibench::toml)
mpibench_library(report JOINED PUBLIC mpibench::analysis
                 PRIVATE Boost::headers benchmark::benchmark nlohmann_json::nlohmann_json)

mpibench_library(race JOINED PUBLIC mpibench::analysis PRIVATE nlohmann_json::nlohmann_json)

mpibench_library(system/mpi JOINED PUBLIC mpibench::support MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
mpibench_library(system WITHOUT mpi PUBLIC mpibench::mpi PRIVATE mpibench::stats hwloc::hwloc)
mpibench_library(layout PUBLIC mpibench::mpi mpibench::device PRIVATE hwy::hwy)
# Unoptimised, GCC 12 can't compile its gathers after a precompiled header.
set_source_files_properties(layout/pack/style_kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# A short loop that straddles a fetch boundary is slower, and the linker would decide which do.
target_compile_options(mpibench_layout PRIVATE -falign-loops=32)
# So is a jump that touches one, on the Intel cores from Skylake to Cascade Lake.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-Wa,-mbranches-within-32B-boundaries assembler_pads_jumps)
if(assembler_pads_jumps)
  target_compile_options(mpibench_layout PRIVATE -Wa,-mbranches-within-32B-boundaries)
endif()
mpibench_library(measure JOINED PUBLIC mpibench::system mpibench::device
                 mpibench::results mpibench::stats Threads::Threads)
mpibench_library(scenario JOINED PUBLIC mpibench::measure PRIVATE mpibench::layout mpibench::toml Boost::regex)
# Objects, not archives: nothing refers to an experiment or a command, so a linker would drop it.
mpibench_library(experiments OBJECT PUBLIC mpibench::scenario mpibench::layout)
set_source_files_properties(experiments/halo/stencil.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd
                            SKIP_PRECOMPILE_HEADERS ON)
mpibench_library(kernels JOINED PUBLIC mpibench::scenario
                 PRIVATE mpibench::experiments benchmark::benchmark)
# Version 1.8 wants a unit, which 1.7 refuses.
target_compile_definitions(mpibench_kernels PRIVATE
  MPIBENCH_KERNEL_MIN_TIME="0.02$<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>")
mpibench_library(show PUBLIC mpibench::scenario PRIVATE mpibench::experiments Boost::headers)
file(GLOB_RECURSE shown CONFIGURE_DEPENDS experiments/*.[ch]pp device/kernels/*.cu device/kernels/*.hpp)
add_custom_command(OUTPUT embedded_sources.cpp VERBATIM
  DEPENDS ${shown} ${PROJECT_SOURCE_DIR}/cmake/embed_sources.cmake
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_sources.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_sources.cmake)
target_sources(mpibench_show PRIVATE embedded_sources.cpp)
mpibench_library(run JOINED PUBLIC mpibench::scenario PRIVATE mpibench::race mpibench::report
                 nlohmann_json::nlohmann_json)
mpibench_add_build_info(mpibench_run)
mpibench_library(program/recognise JOINED PUBLIC mpibench::profile mpibench::layout
                 PRIVATE mpibench::scenario mpibench::toml nlohmann_json::nlohmann_json)
mpibench_library(program/timing JOINED PUBLIC mpibench::run mpibench::race mpibench::preload)
mpibench_library(tune JOINED PUBLIC mpibench::run mpibench::race mpibench::report
                 PRIVATE mpibench::toml nlohmann_json::nlohmann_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tune/settings.toml)
file(READ tune/settings.toml settings_table)
file(CONFIGURE OUTPUT embedded/settings.toml.inc CONTENT "R\"toml(@settings_table@)toml\"" @ONLY)
target_include_directories(mpibench_tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
mpibench_library(cli OBJECT JOINED PUBLIC mpibench::support PRIVATE mpibench::run mpibench::race mpibench::report
                 mpibench::recognise mpibench::timing mpibench::tune mpibench::kernels mpibench::show
                 mpibench::layout mpibench::toml CLI11::CLI11)

# The libraries that `record` and `time` preload, in a folder of their own.
mpibench_library(program/record MODULE JOINED PRIVATE mpibench::preload mpibench::profile mpibench::layout
                 Boost::headers ${CMAKE_DL_LIBS})
mpibench_library(program/timer MODULE JOINED PRIVATE mpibench::preload mpibench::mpi Threads::Threads rt)
# They need no shared libstdc++: the one that is loaded first is the program's too.
add_library(standalone OBJECT program/standalone/format.cpp)
target_link_libraries(standalone PRIVATE fmt::fmt)
target_compile_options(standalone PRIVATE -O0)
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ has_static_libstdcxx)
foreach(name record timer)
  target_link_libraries(mpibench_${name} PRIVATE standalone)
  target_link_options(mpibench_${name} PRIVATE LINKER:--as-needed
                      $<$<BOOL:${has_static_libstdcxx}>:-static-libstdc++>)
  target_link_options(mpibench_${name} PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/program/${name}/exports.map)
  set_target_properties(mpibench_${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/mpibench)
endforeach()

# The program and the library find those and the scenarios from their own places, in the build tree as
# when installed.
set(preloads ${CMAKE_INSTALL_FULL_LIBDIR}/mpibench)
set(scenarios ${CMAKE_INSTALL_FULL_DATADIR}/mpibench/scenarios)
foreach(place LIB BIN)
  cmake_path(RELATIVE_PATH preloads BASE_DIRECTORY ${CMAKE_INSTALL_FULL_${place}DIR}
             OUTPUT_VARIABLE relative)
  target_compile_definitions(mpibench_cli PRIVATE MPIBENCH_PRELOADS_FROM_${place}="${relative}")
  cmake_path(RELATIVE_PATH scenarios BASE_DIRECTORY ${CMAKE_INSTALL_FULL_${place}DIR}
             OUTPUT_VARIABLE relative)
  target_compile_definitions(mpibench_scenario PRIVATE MPIBENCH_SCENARIOS_FROM_${place}="${relative}")
endforeach()
cmake_path(ABSOLUTE_PATH relative BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} NORMALIZE
           OUTPUT_VARIABLE scenarios)
cmake_path(GET scenarios PARENT_PATH data)
file(MAKE_DIRECTORY ${data})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${scenarios} SYMBOLIC)
