#include "cli/programs.hpp"

#include <fmt/format.h>

#include "program/preload/fit.hpp"
#include "program/preload/start.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::cli {

void check_program(const std::vector<std::string>& program, const std::string& our_command) {
  if (program.empty()) {
    throw InputError(fmt::format(
        "name the program after --, as in `mpibench {} -- ./app input.dat`", our_command));
  }
  if (const size_t equals = program[0].find('='); equals < program[0].find('/')) {
    throw InputError(fmt::format("{} is a variable, and no program; put `env` in front of it",
                                 program[0].substr(0, equals)));
  }
  mpi::require_library();
  preload::check_program(program.front(), mpi::library_file(), our_command);
  for (const std::string& word : program) note_input(word);
}

std::filesystem::path library_for(const std::vector<std::string>& program,
                                  const std::string& our_command) {
  check_program(program, our_command);
  std::filesystem::path library =
      installed(MPIBENCH_PRELOADS_FROM_BIN, MPIBENCH_PRELOADS_FROM_LIB) /
      (our_command == "record" ? "libmpibench_record.so" : "libmpibench_timer.so");
  if (!exists(library)) throw InputError(library.string() + ": is missing from this installation");
  return mpi::is_chosen_at_start() ? preload::fitted_copy(library, mpi::library_file()) : library;
}

}  // namespace mpibench::cli
