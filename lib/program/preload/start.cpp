#include "program/preload/start.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <tuple>

#include "program/preload/inside.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace mpibench::preload {
namespace {

namespace fs = std::filesystem;

void prepend(const char* variable, const std::string& item) {
  const char* rest = std::getenv(variable);
  ::setenv(variable, (rest == nullptr || *rest == 0 ? item : item + ':' + rest).c_str(), 1);
}

/// No launcher watches the listener, so it would end in silence.
void report_a_crash() {
  for (const int number : {SIGSEGV, SIGABRT, SIGFPE}) {
    std::signal(number, [](int) {
      constexpr std::string_view text = "mpibench: error: crashed while keeping the results\n";
      std::ignore = ::write(STDERR_FILENO, text.data(), text.size());
      ::_exit(1);
    });
  }
}

/// The listener is detached, so that the program never sees it as a child.
void start_listener(const std::function<void(int)>& listener) {
  std::array<int, 2> ends{};
  const pid_t child =
      ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? ::fork() : -1;
  if (child < 0) throw RunError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    ::setsid();
    if (::fork() != 0) ::_exit(0);
    ::close(ends[1]);
    outlive_the_terminal();
    report_a_crash();
    listener(ends[0]);
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  const int channel = ::fcntl(ends[1], F_DUPFD, 100);  // above the descriptors that scripts use
  struct stat status {};
  ::fstat(channel, &status);
  ::setenv(channel_variable, fmt::format("{}:{}", channel, status.st_ino).c_str(), 1);
}

}  // namespace

void check_program(const std::string& program, const fs::path& mpi_library,
                   const std::string& our_command) {
  const std::string name = fs::path(program).stem();
  if (name == "mpirun" || name == "mpiexec" || name == "srun")
    throw InputError(
        fmt::format("the launcher goes first: {} ... mpibench {} -- PROGRAM", name, our_command));
  const fs::path file = find_program(program);
  if (file.empty()) {
    throw InputError(find_program(fs::path(".") / program).empty()
                         ? program + ": no such program"
                         : fmt::format("{0}: is not on PATH; write ./{0}", program));
  }
  if (!is_program(file)) return;  // a script: our library checks what that starts

  for (const std::string& line :
       split(output_of("LC_ALL=C ldd " + shell_word(file.string()) + " 2>&1"), '\n')) {
    const std::string_view words = trim(line);
    if (words == "not a dynamic executable" || words == "statically linked")
      throw InputError(program +
                       ": is linked statically, so mpibench can't load its library into it");
    const size_t from = words.find(" => /"), to = words.rfind(" (");
    if (from == std::string::npos ||
        !(words.starts_with("libmpi.so") || words.starts_with("libmpich.so")))
      continue;
    const std::string_view theirs = words.substr(from + 4, to - from - 4);
    if (!fs::equivalent(theirs, mpi_library)) {
      throw InputError(fmt::format("{}: uses another MPI, {}, than mpibench's {}; {}", program,
                                   theirs, mpi_library.string(), remedy_for_another_mpi));
    }
  }
}

void become(const std::vector<std::string>& command, const fs::path& library,
            const std::function<void(int)>& listener) {
  ::unsetenv(channel_variable);
  if (listener) start_listener(listener);
  // LD_PRELOAD takes no path with a space. The folder holds nothing but such libraries of ours.
  const bool has_space = library.string().find(' ') != std::string::npos;
  if (has_space) prepend("LD_LIBRARY_PATH", library.parent_path());
  prepend("LD_PRELOAD", has_space ? library.filename() : library);
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");  // or a sanitized program refuses to start
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  ::execvp(words[0], words.data());
  throw InputError(fmt::format("{}: cannot be started: {}", command.front(), std::strerror(errno)));
}

}  // namespace mpibench::preload
