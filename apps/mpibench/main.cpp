#include <exception>
#include <string>

#include "cli/command.hpp"
#include "support/terminal.hpp"

int main(int argc, char** argv) {
  try {
    return static_cast<int>(mpibench::cli::dispatch(argc, argv));
  } catch (const std::exception& error) {
    if (mpibench::cli::speaks()) mpibench::tell(std::string("mpibench: error: ") + error.what());
    const mpibench::ExitCode code = mpibench::exit_code_for(error);
    mpibench::cli::leave_after_error(code);
    return static_cast<int>(code);
  }
}
