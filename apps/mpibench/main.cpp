#include "cli/command.hpp"
#include "cli/failure.hpp"

int main(int argc, char** argv) {
  try {
    return static_cast<int>(mpibench::cli::dispatch(argc, argv));
  } catch (const std::exception& error) {
    return static_cast<int>(mpibench::cli::fail_with(error));
  }
}
