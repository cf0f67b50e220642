# Writes OUTPUT, the definition of run::build_info, if it has changed.
if(EXISTS ${SOURCE_DIR}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                  WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE COMMIT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT COMMIT)
  set(COMMIT unknown)
endif()

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY ESCAPE_QUOTES CONTENT [[
#include "run/build_info.hpp"

#include <string_view>

namespace mpibench::run {

#ifdef __OPTIMIZE__
constexpr bool optimised = std::string_view("@FLAGS@").find("-fsanitize") == std::string_view::npos;
#else
constexpr bool optimised = false;
#endif

const BuildInfo build_info{"@VERSION@", "@COMMIT@", "@COMPILER@", "@FLAGS@", optimised};

}  // namespace mpibench::run
]])
