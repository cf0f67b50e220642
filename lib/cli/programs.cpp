#include "cli/programs.hpp"

#include <fmt/format.h>

#include "program/preload/fit.hpp"
#include "program/preload/start.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::cli {
namespace {

std::filesystem::path library_of(const std::string& our_command) {
  return installed(MPIBENCH_PRELOADS_FROM_BIN, MPIBENCH_PRELOADS_FROM_LIB) /
         (our_command == "record" ? "libmpibench_record.so" : "libmpibench_timer.so");
}

}  // namespace

void check_program(const std::vector<std::string>& program, const std::string& our_command) {
  if (program.empty()) {
    throw InputError(fmt::format(
        "name the program after --, as in `mpibench {} -- ./app input.dat`", our_command));
  }
  if (const size_t equals = program[0].find('='); equals < program[0].find('/')) {
    throw InputError(fmt::format("{} is a variable, and no program; put `env` in front of it",
                                 program[0].substr(0, equals)));
  }
  mpi::prepare_to_start();
  preload::check_program(program.front(), mpi::library_file(), our_command);
  if (const auto library = library_of(our_command); !exists(library))
    throw InputError(library.string() + ": is missing from this installation");
  for (const std::string& word : program) note_input(word);
}

std::filesystem::path library_for(const std::vector<std::string>& program,
                                  const std::string& our_command) {
  check_program(program, our_command);
  std::filesystem::path library = library_of(our_command);
  return mpi::is_chosen_at_start() ? preload::fitted_copy(library, mpi::library_file()) : library;
}

}  // namespace mpibench::cli
