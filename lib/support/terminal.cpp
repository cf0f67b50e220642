#include "support/terminal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

#include "support/text.hpp"

namespace mpibench {

void tell(std::string_view lines) {
  std::string text;
  for (const std::string& line : split(lines, '\n')) text += printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
}

void outlive_the_terminal() {
  // The next file to be opened would take a closed stream's place, and get its text.
  int spare = 0;
  while ((spare = ::open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) continue;
  if (spare >= 0) ::close(spare);
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace mpibench
