#include "system/mpi/session.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>

#include "support/error.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::mpi {
namespace {

struct Level {
  std::string_view name;
  int value;
};
constexpr std::array levels{
    Level{"single", MPI_THREAD_SINGLE}, Level{"funneled", MPI_THREAD_FUNNELED},
    Level{"serialized", MPI_THREAD_SERIALIZED}, Level{"multiple", MPI_THREAD_MULTIPLE}};

bool is_start_due = false;

}  // namespace

void note_awaited() { is_start_due = true; }

bool is_awaited() { return is_start_due; }

void prepare_to_start() {
  note_awaited();
  if (!why_no_library().empty()) throw InputError(why_no_library());
}

Session::Session(const std::string& thread_level) {
  prepare_to_start();
  is_start_due = false;
  int provided = 0;
  // Not PMPI: a profiler starts and ends with these two calls.
  MPI_Init_thread(nullptr, nullptr, std::ranges::find(levels, thread_level, &Level::name)->value,
                  &provided);
}

Session::~Session() { MPI_Finalize(); }

std::vector<std::string> thread_level_names() {
  std::vector<std::string> names(levels.size());
  std::ranges::transform(levels, names.begin(), &Level::name);
  return names;
}

std::string thread_level_name(int level) {
  return std::string(std::ranges::find(levels, level, &Level::value)->name);
}

std::string thread_level() {
  int provided = 0;
  PMPI_Query_thread(&provided);
  return thread_level_name(provided);
}

}  // namespace mpibench::mpi
