#include "system/mpi/session.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <mpi.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>
#include <vector>

#include "mpibench/mpi.hpp"
#include "support/error.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace mpibench::mpi {
namespace {

struct Level {
  std::string_view name;
  int value;
};
constexpr std::array levels{
    Level{"single", MPI_THREAD_SINGLE}, Level{"funneled", MPI_THREAD_FUNNELED},
    Level{"serialized", MPI_THREAD_SERIALIZED}, Level{"multiple", MPI_THREAD_MULTIPLE}};

/// Null in a build from source. See apps/archive/main.cpp.
const char* const* word_of_starter() {
  return static_cast<const char* const*>(find_call("mpibench_lack_of_mpi"));
}

/// From when a command is known to start MPI, or a program that does, until it has started.
bool is_awaited = false;

std::string version_text() {
  if (!why_no_library().empty()) return "no MPI library";
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  PMPI_Get_library_version(text.data(), &length);
  return text.data();
}

std::string single_spaced(const std::string& text) {
  std::vector<std::string> words = split(printable(text), ' ');
  std::erase(words, "");
  return join(words, " ");
}

std::optional<int> first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return std::nullopt;
}

}  // namespace

bool is_chosen_at_start() { return word_of_starter() != nullptr; }

std::string why_no_library() { return is_chosen_at_start() ? *word_of_starter() : ""; }

void require_library() {
  is_awaited = true;
  if (why_no_library().empty()) return;
  // Errors are rank 0's to tell, but its node may have the library. If not, the job ends meanwhile.
  if (rank_from_launcher() > 0 && local_rank_from_launcher() == 0) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    tell(fmt::format("mpibench: error: on rank {}: {}", *rank_from_launcher(), why_no_library()));
  }
  throw InputError(why_no_library());
}

void release_waiting_ranks(int exit_code) {
  // MPICH's and Intel's launchers ignore the exit of a process that has not yet spoken to them.
  const std::optional<int> launcher = first_variable({"PMI_FD"});
  if (!is_awaited || !launcher) return;
  const std::string request = fmt::format("cmd=abort exitcode={}\n", exit_code);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // or the error's text may be lost
  ::send(*launcher, request.data(), request.size(), MSG_NOSIGNAL);
}

Session::Session(const std::string& thread_level) {
  require_library();
  is_awaited = false;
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

std::string library_description() { return single_spaced(version_text()); }

std::string library_name() {
  // "Open MPI v4.1.4, package: ..." or "MPICH Version:\t4.0.2\n..."
  const std::string text = version_text();
  std::vector<std::string> words =
      split(single_spaced(text.substr(0, text.find_first_of(",\n"))), ' ');
  std::erase_if(words, [](const std::string& word) {
    return word == ":" || lower(word) == "version" || lower(word) == "version:";
  });
  for (std::string& word : words) {
    if (word.size() > 1 && word[0] == 'v' && word[1] >= '0' && word[1] <= '9') word.erase(0, 1);
  }
  return join(words, " ");
}

std::string library_file() {
  Dl_info found{};
  ::dladdr(find_call("PMPI_Initialized"), &found);
  return found.dli_fname != nullptr ? found.dli_fname : "";
}

bool library_is(const std::string& name, const std::string& from, const std::string& before) {
  static const std::string own = natural_key(library_name());
  return natural_key(name + ' ' + from) <= own && own < natural_key(name + ' ' + before);
}

std::optional<int> rank_from_launcher() {
  return first_variable({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID",
                         "FLUX_TASK_RANK", "SLURM_PROCID"});
}

std::optional<int> local_rank_from_launcher() {
  // Slurm's last: under another launcher it is that of the batch script.
  return first_variable({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                         "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID",
                         "SLURM_LOCALID"});
}

std::optional<int> size_from_launcher() {
  // Not SLURM_NTASKS, which a batch script has too. PALS gives only a node's count.
  return first_variable({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE",
                         "SLURM_STEP_NUM_TASKS"});
}

}  // namespace mpibench::mpi
