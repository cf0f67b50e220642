#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace CLI {
class App;
}

namespace mpibench::cli {

/// Declares a command's flags. A name without dashes is a positional argument. CLI11 stays behind
/// this class because each file that includes it takes ten seconds longer to compile.
class Flags {
 public:
  enum Presence { optional, required };
  using Text = const std::string&;

  explicit Flags(CLI::App& app) : app_(app) {}

  void flag(Text name, bool& value, Text help);
  void option(Text name, Text placeholder, std::string& value, Text help, Presence = optional);
  void option(Text name, Text placeholder, std::vector<std::string>& values, Text help,
              Presence = optional);
  void option(Text name, Text placeholder, std::int64_t& value, std::int64_t min, Text help);
  /// Hands the text to `read`, and puts the flag's name before any InputError that it throws.
  void parsed(Text name, Text placeholder, const std::function<void(Text)>& read, Text help);
  /// The value that `value` has now is the default.
  void choice(Text name, std::string& value, const std::vector<std::string>& choices, Text help);
  /// Collects the arguments that no flag claims, instead of refusing them.
  void rest(std::vector<std::string>& arguments);
  /// Takes what follows "--" as it is, where the parser would read quotes and lists.
  void after_dashes(std::vector<std::string>& words) { verbatim = &words; }

  std::vector<std::string>* verbatim = nullptr;
  /// Set by a command that a launcher starts on every rank.
  bool are_for_ranks = false;

 private:
  CLI::App& app_;
};

/// How --help groups the commands, in its order.
enum class Job { choose, program, regressions, systems, other };

/// A command registers itself by defining one of these, in a namespace of its own.
struct Command {
  using Action = std::function<ExitCode()>;

  /// `declare_flags` returns what to do once they are parsed. The run command has no name.
  Command(const char* command_name, Job its_job, const char* one_line, const char* example_lines,
          Action (*declare_flags)(Flags&));

  const char* name;
  Job job;
  const char* summary;
  const char* examples;
  Action (*declare)(Flags&);
};

/// A command as its manual shows it.
struct Description {
  struct Flag {
    std::vector<std::string> names;
    std::string placeholder;
    std::string help;
  };

  const Command* command;
  std::vector<Flag> flags;
};
/// The run command comes first.
std::vector<Description> describe_commands();

/// Parses the arguments and runs the command that they name.
ExitCode dispatch(int argc, char** argv);

/// A time above 0, in seconds if it has no unit.
double read_timeout(const std::string& text);

/// The values of --tag.
std::map<std::string, std::string> read_tags(const std::vector<std::string>& texts);

/// False on the ranks after the first, if a launcher started this: one message is enough.
bool speaks();

/// Prints "mpibench: warning: ..." on standard error.
void warn(const std::string& message);
/// Writes a command's result to standard output.
void emit(const std::string& text);

}  // namespace mpibench::cli
