#include <fmt/format.h>

#include "cli/command.hpp"
#include "scenario/experiment.hpp"
#include "scenario/files.hpp"
#include "support/text.hpp"

namespace mpibench::cli::completion_command {
namespace {

/// The words that may follow a flag. File names are offered in any case.
std::string values_of(const Description::Flag& flag) {
  std::vector<std::string> words;
  if (flag.names.back().ends_with("experiment")) {
    for (const auto* experiment : scenario::all_experiments()) words.push_back(experiment->name);
  } else if (flag.names.back() == "--scenario") {
    for (const auto& shipped : scenario::shipped_scenarios()) words.push_back(shipped.name);
  } else if (flag.placeholder == lower(flag.placeholder)) {
    words = split(flag.placeholder, '|');
  }
  return join(words, " ");
}

ExitCode print_completion() {
  std::string commands, value_cases, flag_cases;
  for (const Description& description : describe_commands()) {
    const std::string name = description.command->name;
    commands += name + ' ';
    std::string names;
    for (const Description::Flag& flag : description.flags) {
      const std::string& spelled = flag.names.back();
      const bool positional = !spelled.starts_with('-');
      if (!positional) names += spelled + ' ';
      if (positional && values_of(flag).empty()) continue;
      if (positional || !flag.placeholder.empty()) {
        value_cases += fmt::format("    {}:{}) words='{}' ;;\n", name, positional ? name : spelled,
                                   values_of(flag));
      }
    }
    flag_cases += fmt::format("    {}:*) words='{}' ;;\n", name, names);
  }
  emit(fmt::format(
      R"sh(# Completion of mpibench for bash, and for zsh after `autoload bashcompinit && bashcompinit`.
_mpibench() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} words
  [[ $command == -* || $COMP_CWORD == 1 ]] && command=
  case $command:${{COMP_WORDS[COMP_CWORD - 1]}} in
{}    *) ((COMP_CWORD == 1)) && words='{}' ;;
  esac
  [[ $current == -* ]] && case $command: in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
  [[ ${{COMP_WORDS[COMP_CWORD - 1]}} != --scenario ]] || COMPREPLY+=($(compgen -f -- "$current"))
}}
complete -o default -o filenames -F _mpibench mpibench
)sh",
      value_cases, trim(commands), flag_cases));
  return ExitCode::ok;
}

const Command command("completion", Job::other, "Print the shell completion script",
                      "  source <(mpibench completion)",
                      [](Flags& /*flags*/) -> Command::Action { return print_completion; });

}  // namespace
}  // namespace mpibench::cli::completion_command
