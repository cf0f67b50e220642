#include <cstdio>
#include <exception>

#include "command.hpp"

int main(int argc, char** argv) {
  using mpibench::ExitCode;
  try {
    return static_cast<int>(mpibench::cli::dispatch(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpibench: error: %s\n", error.what());
    const bool bad_input = dynamic_cast<const mpibench::InputError*>(&error) != nullptr;
    return static_cast<int>(bad_input ? ExitCode::bad_input : ExitCode::run_failed);
  }
}
