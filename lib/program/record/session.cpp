// The recorder's start and end.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <set>

#include "program/record/recorder.hpp"

namespace mpibench::record {

void* next_function(const char* name, const void* caller) {
  if (void* next = ::dlsym(RTLD_NEXT, name)) return next;
  // A module that was loaded privately, as Python does, sees libraries that we don't.
  Dl_info module{};
  ::dladdr(caller, &module);
  return ::dlsym(::dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

int channel = -1;

/// The recorder brings its MPI with it, and a program that has another would get a mix of the two.
[[gnu::constructor]] void refuse_another_mpi() {
  std::vector<std::string> modules;
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(module->dlpi_name);
        return 0;
      },
      &modules);
  std::set<std::string> libraries;
  for (const std::string& name : modules) {
    void* module = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    Dl_info found{};
    if (module != nullptr && ::dladdr(::dlsym(module, "PMPI_Initialized"), &found) != 0)
      libraries.insert(found.dli_fname);
    if (module != nullptr) ::dlclose(module);
  }
  ::dlerror();
  if (libraries.size() < 2) return;
  std::fprintf(stderr,
               "mpibench: error: the program uses another MPI than mpibench (%s and %s); build "
               "mpibench with the program's\n",
               libraries.begin()->c_str(), libraries.rbegin()->c_str());
  ::_exit(2);
}

/// The socket to the listener. Checks the inode, since the program may have reused the descriptor.
int find_channel() {
  const char* text = std::getenv(profile::channel_variable);
  int descriptor = -1;
  unsigned long long inode = 0;
  struct stat status {};
  const bool is_ours = text != nullptr && std::sscanf(text, "%d:%llu", &descriptor, &inode) == 2 &&
                       ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) &&
                       status.st_ino == inode;
  return is_ours && ::fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1;
}

bool tell_listener(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(channel, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

template <class... Arguments>
int begin(const char* name, Arguments... arguments) {
  auto* const initialise = reinterpret_cast<int (*)(Arguments...)>(next_function(name));
  if (is_within_mpi) return initialise(arguments...);
  refuse_another_mpi();  // an interpreter has loaded its own by now
  channel = find_channel();
  const Clock::time_point start = Clock::now();
  const std::int64_t start_tick = ticks();
  is_within_mpi = true;
  const int result = initialise(arguments...);
  is_within_mpi = false;
  if (result != MPI_SUCCESS) return result;

  int rank = 0, level = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Query_thread(&level);
  const char letter = rank == 0 ? profile::first_rank : profile::later_rank;
  if (!tell_listener({&letter, 1}) && rank == 0) {
    std::fputs(
        "mpibench: error: this launch is not recorded: `record` takes one MPI program, which has "
        "to inherit its open files\n",
        stderr);
  }
  recorder = new Recorder;
  recorder->is_shared = level == MPI_THREAD_MULTIPLE;
  recorder->first_tick = ticks();
  recorder->seconds_per_tick =
      seconds_since(start) / static_cast<double>(recorder->first_tick - start_tick);
  return result;
}

/// A fault on one rank must not keep it from its part in the merge.
template <class Work>
void guarded(profile::Recording& recording, Work work) {
  try {
    work();
  } catch (const std::exception&) {
    recording = {.fault = "out of memory"};
  }
}

/// Up a binomial tree, so that no rank holds more than two recordings.
void merge(profile::Recording& recording, MPI_Comm comm, int rank, int ranks) {
  for (std::int64_t step = 1; step < ranks; step *= 2) {
    std::string bytes;
    if ((rank & step) != 0) {
      guarded(recording, [&] { bytes = encode(recording); });
      PMPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank - step, 0, comm);
      return;
    }
    if (rank + step >= ranks) continue;
    MPI_Status status;
    int count = 0;
    PMPI_Probe(rank + step, 0, comm, &status);
    PMPI_Get_count(&status, MPI_BYTE, &count);
    guarded(recording, [&] { bytes.resize(count); });
    PMPI_Recv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank + step, 0, comm,
              &status);
    guarded(recording, [&] { recording.add(profile::decode(bytes)); });
  }
}

void hand_over(profile::Recording& recording) {
  // The launcher may end the listener once this rank has ended, so wait for it, within reason.
  const timeval patience{120, 0};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    ::setsockopt(channel, SOL_SOCKET, option, &patience, sizeof patience);
  guarded(recording, [&] { tell_listener(encode(recording)); });
  ::shutdown(channel, SHUT_WR);
  char none = 0;
  ::recv(channel, &none, 1, 0);
}

int end(const char* name) {
  if (const std::unique_ptr<Recorder> done{std::exchange(recorder, nullptr)}) {
    profile::Recording recording;
    const double seconds = static_cast<double>(ticks() - done->first_tick) * done->seconds_per_tick;
    guarded(recording, [&] {
      if (done->has_failed) throw std::bad_alloc();
      done->traffic.finish();
      recording = done->ledger.recording();
      recording.threads = done->traffic.threads();
    });
    int rank = 0, ranks = 0, level = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    PMPI_Query_thread(&level);
    recording.seconds = seconds;
    recording.thread_level = level;

    MPI_Comm comm = MPI_COMM_NULL;  // not a duplicate, which would run the program's callbacks
    if (PMPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm) == MPI_SUCCESS) {
      PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
      merge(recording, comm, rank, ranks);
      PMPI_Comm_free(&comm);
      if (rank == 0) hand_over(recording);
    }
  }
  return reinterpret_cast<int (*)()>(next_function(name))();
}

}  // namespace
}  // namespace mpibench::record

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define SESSION(prefix)                                                                   \
  extern "C" int prefix##Init(int* count, char*** words) {                                \
    return mpibench::record::begin(#prefix "Init", count, words);                         \
  }                                                                                       \
  extern "C" int prefix##Init_thread(int* count, char*** words, int wanted, int* given) { \
    return mpibench::record::begin(#prefix "Init_thread", count, words, wanted, given);   \
  }                                                                                       \
  extern "C" int prefix##Finalize() { return mpibench::record::end(#prefix "Finalize"); }

SESSION(MPI_)
SESSION(PMPI_)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
