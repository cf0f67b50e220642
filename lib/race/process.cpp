#include "race/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <fstream>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <map>
#include <sstream>
#include <thread>
#include <utility>

#include "support/error.hpp"

namespace mpibench::race {
namespace {

using namespace std::chrono_literals;
using Kind = Processes::Event::Kind;

struct Kin {
  std::string name, state;
  pid_t parent = 0, group = 0;
};

/// All processes, or the threads of one.
std::map<pid_t, Kin> listed_in(const std::string& folder = "/proc") {
  std::map<pid_t, Kin> found;
  std::error_code gone;
  for (std::filesystem::directory_iterator at(folder, gone), end; at != end; at.increment(gone)) {
    std::string status;
    std::getline(std::ifstream(at->path() / "stat"), status);
    // "PID (NAME) STATE PARENT GROUP ..."
    const size_t name_start = status.find('(') + 1, name_end = status.rfind(')');
    if (name_end == status.npos) continue;
    Kin& kin = found[std::stoi(status)] = {status.substr(name_start, name_end - name_start)};
    std::istringstream(status.substr(name_end + 1)) >> kin.state >> kin.parent >> kin.group;
  }
  return found;
}

/// Our child processes, including the orphans that we have adopted.
std::vector<pid_t> living_children() {
  std::vector<pid_t> found;
  for (const auto& [pid, kin] : listed_in()) {
    if (kin.parent == ::getpid()) found.push_back(pid);
  }
  return found;
}

bool has_running_thread(pid_t pid) {
  return std::ranges::any_of(listed_in(fmt::format("/proc/{}/task", pid)),
                             [](const auto& thread) { return thread.second.state == "R"; });
}

/// The shell leads a process group of its own, which a signal can then reach as a whole.
pid_t spawn(std::string command, const std::filesystem::path& log, const sigset_t& mask, int input,
            int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (input >= 0) posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output >= 0 ? output : STDERR_FILENO, STDOUT_FILENO);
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
  if (timed_out) return "hung";
  if (signal != 0) return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with {}", exit_code);
}

Processes::Processes() : strangers_(living_children()) {
  // Held back and read from a descriptor, so that none can come between a check and the wait.
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, SIGCHLD);
  sigaddset(&held, SIGPIPE);
  std::signal(SIGCHLD, SIG_DFL);  // if ignored, it would never come
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held, signal);  // as under nohup
  }
  sigprocmask(SIG_BLOCK, &held, &usual_);
  signals_ = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
  // Launchers give ranks process groups of their own. This way, those left behind come to us.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Processes::~Processes() {
  if (std::ranges::any_of(children_, &Child::running)) end_all();
  for (const Child& child : children_) {
    for (const int end : {child.input, child.output}) {
      if (end >= 0) ::close(end);
    }
  }
  for (signalfd_siginfo unused{}; ::read(signals_, &unused, sizeof unused) > 0;) continue;
  ::close(signals_);
  sigprocmask(SIG_SETMASK, &usual_, nullptr);
}

size_t Processes::start(const std::string& command, const std::filesystem::path& log, bool talks) {
  std::array<int, 2> input{-1, -1}, output{-1, -1};
  if (talks && (::pipe2(input.data(), O_CLOEXEC) != 0 || ::pipe2(output.data(), O_CLOEXEC) != 0)) {
    throw RunError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  }
  children_.push_back({spawn(command, log, usual_, input[0], output[1]), input[1], output[0]});
  if (talks) {
    ::close(input[0]);
    ::close(output[1]);
    ::fcntl(input[1], F_SETFL, O_NONBLOCK);
  }
  return children_.size() - 1;
}

void Processes::send(size_t child, const std::string& text) const {
  // A failed write is harmless: that child has ended or will time out, and next() reports both.
  std::ignore = ::write(children_[child].input, text.data(), text.size());
}

Processes::Event Processes::next(std::optional<Clock::time_point> deadline) {
  while (true) {
    std::vector<pollfd> watched{{signals_, POLLIN, 0}};
    for (const Child& child : children_) watched.push_back({child.output, POLLIN, 0});
    // Report a child's end only when no output is left to read.
    if (::poll(watched.data(), watched.size(), 0) == 0) {
      if (const std::optional<Event> end = reap()) return *end;
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(
          deadline.value_or(Clock::now() + 1h) - Clock::now());
      ::poll(watched.data(), watched.size(),
             static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 3'600'000)));
    }
    if (signalfd_siginfo signal{};
        watched[0].revents != 0 && ::read(signals_, &signal, sizeof signal) > 0) {
      const auto number = static_cast<int>(signal.ssi_signo);
      if (number != SIGCHLD && number != SIGPIPE)
        return {.kind = Kind::interrupted, .end = {.signal = number, .interrupted = true}};
    }
    if (deadline && Clock::now() >= *deadline)
      return {.kind = Kind::timed_out, .end = {.timed_out = true}};
    for (size_t i = 0; i < children_.size(); ++i) {
      if (watched[i + 1].revents == 0) continue;
      std::array<char, 1 << 14> chunk;
      const ssize_t size = ::read(children_[i].output, chunk.data(), chunk.size());
      if (size > 0) return {Kind::output, i, std::string(chunk.data(), size)};
      ::close(std::exchange(children_[i].output, -1));
    }
  }
}

std::optional<Processes::Event> Processes::reap() {
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    const auto child = std::ranges::find(children_, pid, &Child::pid);
    if (child == children_.end()) continue;
    child->running = false;
    return Event{
        Kind::ended,
        static_cast<size_t>(child - children_.begin()),
        {},
        {WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0}};
  }
  return std::nullopt;
}

std::optional<Processes::Busy> Processes::find_running(Threads watched) const {
  const std::map<pid_t, Kin> all = listed_in();
  for (const auto& [pid, kin] : all) {
    auto top = all.find(pid);
    while (top != all.end() && top->second.parent != ::getpid()) top = all.find(top->second.parent);
    if (top == all.end() || std::ranges::count(strangers_, top->first) > 0) continue;
    if (watched == Threads::all ? !has_running_thread(pid) : kin.state != "R") continue;
    // A daemon has left the group of its command's shell.
    const auto child = std::ranges::find(children_, top->second.group, &Child::pid);
    if (child == children_.end()) return Busy{kin.name};
    return Busy{kin.name, child - children_.begin()};
  }
  return std::nullopt;
}

std::optional<Processes::Busy> Processes::find_busy(Threads watched) const {
  constexpr int looks = 40, most_idle = 10;
  std::optional<Busy> last;
  for (int look = 0, idle = 0; look < looks; ++look) {
    const std::optional<Busy> running = find_running(watched);
    if (running) last = running;
    if (!running && ++idle > most_idle) return std::nullopt;
    std::this_thread::sleep_for(running ? 5ms : 1ms);
  }
  return last;
}

void Processes::end_all(int signal) {
  for (Child& child : children_) {
    ::kill(-child.pid, signal);
    child.running = false;
  }
  const auto patience = Clock::now() + 5s;
  while (Clock::now() < patience + 5s) {  // not even SIGKILL ends every process
    while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;
    const std::vector<pid_t> left = leftovers();
    if (left.empty()) return;
    if (Clock::now() > patience) {
      for (const pid_t pid : left) ::kill(pid, SIGKILL);
    }
    std::this_thread::sleep_for(10ms);
  }
}

std::vector<pid_t> Processes::leftovers() const {
  std::vector<pid_t> left = living_children();
  std::erase_if(left, [&](pid_t pid) { return std::ranges::count(strangers_, pid) > 0; });
  return left;
}

ProcessEnd run_in_shell(const std::string& command, const std::filesystem::path& log,
                        std::optional<Clock::time_point> deadline) {
  Processes processes;
  processes.start(command, log, false);
  const Processes::Event event = processes.next(deadline);
  if (!event.end.ok())
    processes.end_all(event.kind == Kind::interrupted ? event.end.signal : SIGTERM);
  return event.end;
}

}  // namespace mpibench::race
