#include <cstdio>
#include <exception>

#include "cli/command.hpp"

int main(int argc, char** argv) {
  try {
    return static_cast<int>(mpibench::cli::dispatch(argc, argv));
  } catch (const std::exception& error) {
    if (mpibench::cli::speaks()) std::fprintf(stderr, "mpibench: error: %s\n", error.what());
    mpibench::cli::let_rank_zero_finish();
    return static_cast<int>(mpibench::exit_code_for(error));
  }
}
