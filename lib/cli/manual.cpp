#include <fmt/format.h>

#include "cli/command.hpp"
#include "run/build_info.hpp"
#include "support/text.hpp"

namespace mpibench::cli::manual_command {
namespace {

std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-') escaped += '\\';
    escaped += c == '\n' ? std::string("\n\\&") : std::string(1, c);
  }
  return escaped;
}

std::string section(const Description& description) {
  const std::string name = description.command->name;
  std::string text = name.empty() ? ".SH MEASURING\n" : ".SH " + name + '\n';
  text += roff(description.command->summary) + ".\n";
  for (const Description::Flag& flag : description.flags) {
    if (join(flag.names, ",") == "-h,--help") continue;
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(flag.names, ", ")),
                        roff(flag.placeholder), roff(flag.help));
  }
  return text + ".PP\n.nf\n" + roff(description.command->examples) + "\n.fi\n";
}

ExitCode print_manual() {
  std::string text = fmt::format(R"(.TH MPIBENCH 1 "" "mpibench {}"
.SH NAME
mpibench \- find the fastest way to write an MPI communication
.SH SYNOPSIS
.B mpirun \-np
.I N
.B mpibench \-\-scenario
.IR FILE | NAME " [" FLAG ...]
.br
.B mpibench
.IR COMMAND " [" FLAG ...]
)",
                                 run::build_info.version);
  for (const Description& description : describe_commands()) text += section(description);
  emit(text + R"(.SH EXIT STATUS
.IP 0
Done; no regression; limits met.
.IP 1
A regression, a limit missed, or a slow node or link.
.IP 2
Bad usage or input; nothing was measured.
.IP 3
A method delivered wrong data.
.IP 4
The run failed: an MPI error, a time-out, an interruption, or output that can't be written.
.IP 5
Too little data to decide.
.SH SEE ALSO
The full manual is installed in share/doc/mpibench.
)");
  return ExitCode::ok;
}

const Command command("manual", Job::other, "Print the man page", "  mpibench manual | man -l -",
                      [](Flags& /*flags*/) -> Command::Action { return print_manual; });

}  // namespace
}  // namespace mpibench::cli::manual_command
