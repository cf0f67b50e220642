#pragma once

#include <sys/types.h>
#include <csignal>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mpibench::race {

using Clock = std::chrono::steady_clock;

inline Clock::time_point after(double seconds) {
  const std::chrono::duration<double> span(std::min(seconds, 1e9));
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

struct ProcessEnd {
  int exit_code = 0;
  /// The signal that ended the command, or that interrupted us meanwhile; else 0.
  int signal = 0;
  bool interrupted = false, timed_out = false;

  bool ok() const { return exit_code == 0 && signal == 0 && !timed_out; }
  /// "exited with 1".
  std::string text() const;
};

/// Shell commands that run side by side. While this exists, SIGINT, SIGTERM and SIGHUP are events.
/// If it is destroyed while a command runs, it ends every process that the commands started.
class Processes {
 public:
  struct Event {
    enum class Kind { output, ended, interrupted, timed_out };
    Kind kind;
    size_t child = 0;
    std::string text;
    ProcessEnd end;
  };

  Processes();
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  ~Processes();

  /// Its output goes to `log`. One that `talks` gets a pipe for its input, and its standard output
  /// arrives as events instead. Children count from 0. Throws RunError.
  size_t start(const std::string& command, const std::filesystem::path& log, bool talks);
  void send(size_t child, const std::string& text) const;
  Event next(std::optional<Clock::time_point> deadline);
  struct Busy {
    std::string name;
    std::optional<size_t> child = {};
  };
  enum class Threads { main, all };
  /// Watches the commands' processes on this host for a moment, and names one if they keep working.
  std::optional<Busy> find_busy(Threads watched) const;
  /// Asks the children that still run to end, and kills whatever is left after a few seconds.
  void end_all(int signal = SIGTERM);

 private:
  struct Child {
    pid_t pid = 0;
    int input = -1, output = -1;
    bool running = true;
  };

  std::optional<Event> reap();
  std::optional<Busy> find_running(Threads watched) const;
  std::vector<pid_t> leftovers() const;

  std::vector<Child> children_;
  /// Children from before, such as the `tee` of a shell's `2> >(tee log)`.
  std::vector<pid_t> strangers_;
  sigset_t usual_{};
  int signals_ = -1;
};

/// Runs a shell command with no input and its output in `log`. A signal is passed on to it.
/// After a failure, no process of it is left.
ProcessEnd run_in_shell(const std::string& command, const std::filesystem::path& log,
                        std::optional<Clock::time_point> deadline = {});

}  // namespace mpibench::race
