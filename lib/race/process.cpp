#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/error.hpp"

namespace mpibench {
namespace {

/// Holds back the signals that we wait for, so that none can come between a check and the wait.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    sigaddset(&held_, SIGCHLD);
    std::signal(SIGCHLD, SIG_DFL);  // if ignored, it would never come
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);  // as under nohup
    }
    sigprocmask(SIG_BLOCK, &held_, &usual_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { sigprocmask(SIG_SETMASK, &usual_, nullptr); }

  const sigset_t& usual() const { return usual_; }
  int next() const {
    int signal = 0;
    sigwait(&held_, &signal);
    return signal;
  }

 private:
  sigset_t held_{}, usual_{};
};

/// The shell leads a process group of its own, which a signal can then reach as a whole.
pid_t spawn(std::string command, const std::filesystem::path& log, const sigset_t& mask) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0666);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::string shell = "/bin/sh", flag = "-c";
  const std::array<char*, 4> words{shell.data(), flag.data(), command.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw RunError(fmt::format("cannot start a shell with its output in {}: {}", log.string(),
                               std::strerror(error)));
  }
  return child;
}

}  // namespace

std::string ProcessEnd::text() const {
  if (signal != 0) return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with {}", exit_code);
}

ProcessEnd run_in_shell(const std::string& command, const std::filesystem::path& log) {
  const HeldSignals signals;
  const pid_t child = spawn(command, log, signals.usual());
  ProcessEnd end;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (const int signal = signals.next(); signal != SIGCHLD) {
      end.signal = signal;
      kill(-child, signal);
    }
  }
  if (WIFEXITED(status)) end.exit_code = WEXITSTATUS(status);
  if (WIFSIGNALED(status) && end.signal == 0) end.signal = WTERMSIG(status);
  return end;
}

}  // namespace mpibench
