#include "measure/watchdog.hpp"

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <tuple>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::measure {
namespace {

constexpr int exit_code = static_cast<int>(ExitCode::run_failed);

/// Text that a signal handler may build and write: it never allocates.
class Line {
 public:
  Line& operator<<(std::string_view text) {
    size_ += text.copy(text_.data() + size_, text_.size() - 1 - size_);
    return *this;
  }
  std::string_view view() const { return {text_.data(), size_}; }
  const char* c_str() const { return text_.data(); }
  void write_to(int file) const { std::ignore = ::write(file, text_.data(), size_); }

 private:
  std::array<char, 4096> text_{};
  size_t size_ = 0;
};

struct {
  Line journal, description, id, time_out;
  std::atomic<const char*> method = "";
  std::atomic<bool> in_point = false;
  /// What was left of the point's time when it was paused.
  itimerval left{};
  bool speaks_first = false;
} state;

struct Crash {
  int signal;
  const char* cause;
  struct sigaction earlier;
};
std::array crashes{Crash{SIGSEGV, "crashed with SIGSEGV"}, Crash{SIGBUS, "crashed with SIGBUS"},
                   Crash{SIGABRT, "crashed with SIGABRT"}, Crash{SIGFPE, "crashed with SIGFPE"},
                   Crash{SIGILL, "crashed with SIGILL"}};

void report(std::string_view cause) {
  Line line;
  line << "mpibench: error: ";
  if (state.in_point) {
    line << state.description.view();
    if (*state.method.load() != '\0') line << ", method " << state.method.load();
    line << ": ";
  }
  line << cause << "\n";
  if (const std::string_view journal = state.journal.view(); !journal.empty()) {
    line << "mpibench: finished points are saved; to measure the rest, use --resume --output "
         << journal.substr(0, journal.rfind('.')) << "\n";
  }
  line.write_to(STDERR_FILENO);
}

void report_and_note(std::string_view cause) {
  report(cause);
  // Not created here: on a node that lacks rank 0's file system, nobody would read it.
  const int journal = ::open(state.journal.c_str(), O_WRONLY | O_APPEND);
  if (journal < 0 || !state.in_point) return;
  Line line;
  line << "failed\t" << state.id.view() << "\t" << state.method.load() << "\t" << cause << "\n";
  line.write_to(journal);
  ::close(journal);
}

void on_crash(int signal) {
  for (const Crash& crash : crashes) {
    if (crash.signal != signal) continue;
    report_and_note(crash.cause);
    ::sigaction(signal, &crash.earlier, nullptr);  // the library's handler prints a backtrace
  }
  ::raise(signal);
}

void on_interruption(int signal) {
  if (state.speaks_first) {
    report(signal == SIGINT ? "stopped by SIGINT" : "stopped by SIGTERM");
  } else {
    ::usleep(200'000);  // a launcher may kill the rest as soon as one rank is gone
  }
  ::_exit(exit_code);
}

/// No MPI call may be made here. The launcher ends the other ranks, or else their own time-outs do.
void on_time_out(int /*signal*/) {
  report_and_note(state.time_out.view());
  ::_exit(exit_code);
}

/// 0 disarms it. Returns what was left.
itimerval set_timer(const itimerval& time) {
  itimerval left{};
  ::setitimer(ITIMER_REAL, &time, &left);
  return left;
}

[[noreturn]] void abort_on(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(code, text.data(), &length);
  Watchdog::abort_job("MPI error: " + printable(text.data()));
}

void on_mpi_error(MPI_Comm* /*comm*/, int* code, ...) { abort_on(*code); }
void on_window_error(MPI_Win* /*window*/, int* code, ...) { abort_on(*code); }

}  // namespace

Watchdog::Watchdog(double timeout, bool speaks_first) : timeout_(timeout) {
  state.speaks_first = speaks_first;
  state.time_out = Line() << "timed out after " << format_duration(timeout) << " (--timeout)";
  for (Crash& crash : crashes) {
    struct sigaction action {};
    action.sa_handler = on_crash;
    ::sigaction(crash.signal, &action, &crash.earlier);
  }
  std::signal(SIGINT, on_interruption);
  std::signal(SIGTERM, on_interruption);
  std::signal(SIGXFSZ, SIG_IGN);  // the write then fails, and says why

  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  PMPI_Comm_create_errhandler(on_mpi_error, &handler);
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  PMPI_Errhandler_free(&handler);
}

Watchdog::~Watchdog() {
  for (const Crash& crash : crashes) ::sigaction(crash.signal, &crash.earlier, nullptr);
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
}

void Watchdog::watch_errors_of(MPI_Win window) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  PMPI_Win_create_errhandler(on_window_error, &handler);
  PMPI_Win_set_errhandler(window, handler);
  PMPI_Errhandler_free(&handler);
}

void Watchdog::note_failures_in(const std::string& journal) { state.journal = Line() << journal; }

void Watchdog::enter_point(const std::string& description, const std::string& id,
                           double max_time) const {
  state.description = Line() << description;
  state.id = Line() << id;
  state.method = "";
  state.in_point = true;
  const double head_start = state.speaks_first ? 0 : 5;
  const std::int64_t allowed_us = std::llround((timeout_ + max_time + head_start) * 1e6) + 1;
  std::signal(SIGALRM, on_time_out);
  set_timer({{}, {allowed_us / 1'000'000, allowed_us % 1'000'000}});
}

void Watchdog::enter_method(const char* name) { state.method = name; }

void Watchdog::pause() { state.left = set_timer({}); }

void Watchdog::resume() { set_timer(state.left); }

void Watchdog::leave_point() {
  state.in_point = false;
  set_timer({});
}

void Watchdog::abort_job(std::string_view cause) {
  report_and_note(cause);
  // MPI_Abort is the one way to stop the other ranks under every launcher, but it may hang too.
  std::signal(SIGALRM, [](int) { ::_exit(exit_code); });
  std::signal(SIGTERM, [](int) { ::_exit(exit_code); });
  ::alarm(5);
  PMPI_Abort(MPI_COMM_WORLD, exit_code);
  ::_exit(exit_code);
}

void Alarm::set(double seconds, const char* cause) {
  static Line message;
  message = Line() << "mpibench: error: " << cause << " within " << format_duration(seconds)
                   << " (--timeout)\n";
  std::signal(SIGALRM, [](int) {
    message.write_to(STDERR_FILENO);
    ::_exit(exit_code);
  });
  ::alarm(static_cast<unsigned>(std::ceil(seconds)));
}

void Alarm::cancel() { ::alarm(0); }

}  // namespace mpibench::measure
