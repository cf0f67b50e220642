#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <map>

#include "mpibench/value.hpp"
#include "run/build_info.hpp"
#include "scenario/experiment.hpp"
#include "scenario/files.hpp"
#include "support/secrets.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "support/utf8.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::cli {
namespace {

std::map<std::string, const Command*>& commands() {
  static std::map<std::string, const Command*> by_name;
  return by_name;
}

}  // namespace

void Flags::flag(Text name, bool& value, Text help) { app_.add_flag(name, value, help); }

void Flags::option(Text name, Text placeholder, std::string& value, Text help, Presence presence) {
  app_.add_option(name, value, help)->type_name(placeholder)->required(presence == required);
}

void Flags::option(Text name, Text placeholder, std::vector<std::string>& values, Text help,
                   Presence presence) {
  CLI::Option* added = app_.add_option_function<std::string>(
      name, [](Text) {}, help);
  added->each([&values](Text value) { values.push_back(value); })->take_all();
  if (!name.starts_with('-')) added->expected(1, -1)->allow_extra_args();
  added->type_name(placeholder)->required(presence == required);
}

void Flags::option(Text name, Text placeholder, std::int64_t& value, std::int64_t min, Text help) {
  parsed(
      name, placeholder, [&value, min](Text text) { value = Value(text).integer(min); }, help);
}

void Flags::parsed(Text name, Text placeholder, const std::function<void(Text)>& read, Text help) {
  const auto read_with_place = [=](Text text) {
    try {
      read(text);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  };
  app_.add_option_function<std::string>(name, read_with_place, help)->type_name(placeholder);
}

void Flags::choice(Text name, std::string& value, const std::vector<std::string>& choices,
                   Text help) {
  parsed(
      name, join(choices, "|"),
      [&value, choices](Text text) { value = Value(text).choice(choices); },
      value.empty() ? help : help + " (default: " + value + ")");
}

void Flags::rest(std::vector<std::string>& arguments) {
  app_.allow_extras();
  app_.final_callback([&arguments, app = &app_] { arguments = app->remaining(); });
}

Command::Command(const char* command_name, Job its_job, const char* one_line,
                 const char* example_lines, Action (*declare_flags)(Flags&))
    : name(command_name),
      job(its_job),
      summary(one_line),
      examples(example_lines),
      declare(declare_flags) {
  commands()[name] = this;
}

std::vector<Description> describe_commands() {
  std::vector<Description> all;
  for (const auto& [name, command] : commands()) {
    CLI::App parser;
    Flags flags(parser);
    const Command::Action owner_of_values = command->declare(flags);
    Description& description = all.emplace_back(Description{command});
    for (const CLI::Option* option : parser.get_options()) {
      description.flags.push_back({split(option->get_name(false, true), ','),
                                   option->get_type_name(), option->get_description()});
    }
  }
  return all;
}

namespace {

/// Examples first, then the commands, and the flags last.
class HelpFormat : public CLI::Formatter {
 public:
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    return fmt::format("Examples:\n{}\n\n{}.\n{}\n{}{}{}", app->get_footer(),
                       app->get_description(), make_subcommands(app, mode), make_usage(app, name),
                       make_positionals(app), make_groups(app, mode));
  }
};

std::vector<const Command*> commands_by_job() {
  std::vector<const Command*> all;
  for (const auto& entry : commands()) all.push_back(entry.second);
  std::ranges::stable_sort(all, {}, &Command::job);
  return all;
}

void refuse_unknown_command(const std::string& word) {
  if (word.starts_with('-') || commands().contains(word)) return;
  std::vector<std::string> names;
  for (const auto& entry : commands()) {
    if (!entry.first.empty()) names.push_back(entry.first);
  }
  const std::vector<scenario::Shipped> shipped = scenario::shipped_scenarios();
  if (word.ends_with(".toml") || std::ranges::count(shipped, word, &scenario::Shipped::name) > 0)
    throw InputError(fmt::format("'{0}' is a scenario; run it with --scenario {0}", word));
  throw InputError(unknown_name("command", word, names));
}

void refuse_unknown_flags(const CLI::App& app) {
  const CLI::App& parser = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::Option* option : parser.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : parser.remaining()) {
    if (word.starts_with("--") && word.size() > 2)
      throw InputError(unknown_name("flag", word.substr(0, word.find('=')), names) +
                       "; see --help");
  }
  // CLI11 would list them all, and they may be a program's arguments.
  if (const auto words = parser.remaining(); !words.empty())
    throw InputError(fmt::format("the argument {} was not expected; see --help",
                                 public_command(shell_word(words.front()))));
}

}  // namespace

ExitCode dispatch(int argc, char** argv) {
  scenario::all_experiments();  // a wrong declaration stops every command
  if (argc > 1) refuse_unknown_command(argv[1]);
  CLI::App app("", "mpibench");
  const std::string lack = mpi::why_no_library();
  app.set_version_flag(
      "--version",
      fmt::format("mpibench {} (commit {}), {}", run::build_info.version, run::build_info.commit,
                  lack.empty() ? mpi::library_name() : "without MPI: " + lack));
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Command::Action> actions;
  app.formatter(std::make_shared<HelpFormat>());
  for (const Command* command : commands_by_job()) {
    constexpr std::array jobs{"Choose a method", "Speed up a program", "Catch regressions",
                              "Buy and accept a cluster", "For your shell and other programs"};
    const std::string name = command->name;
    CLI::App* parser =
        name.empty() ? &app
                     : app.add_subcommand(name)->group(jobs[static_cast<size_t>(command->job)]);
    parser->description(command->summary)->footer(command->examples);
    Flags flags(*parser);
    actions[parser] = command->declare(flags);
    if (argc < 2 || (name.empty() ? argv[1][0] != '-' : name != argv[1])) continue;
    // Each part of a launch has its own flags, so a wrong one may be this rank's alone.
    if (flags.are_for_ranks && mpi::launcher_can_end_job()) mpi::note_awaited();
    if (flags.verbatim == nullptr) continue;
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes == argv + argc) continue;
    flags.verbatim->assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    if (speaks()) app.exit(done);
    return ExitCode::ok;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError))
      refuse_unknown_flags(app);
    throw InputError(std::string(error.what()) + "; see --help");
  }
  return actions.at(app.get_subcommands().empty() ? &app : app.get_subcommands().front())();
}

double read_timeout(const std::string& text) {
  const bool bare = text.find_first_not_of("0123456789.") == std::string::npos;
  const double seconds = parse_duration(bare ? text + 's' : text);
  if (seconds <= 0) throw InputError("must be above 0");
  return seconds;
}

std::map<std::string, std::string> read_tags(const std::vector<std::string>& texts) {
  std::map<std::string, std::string> tags;
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || text.find(';') != std::string::npos) {
      throw InputError("--tag: expected KEY=VALUE with no ';', not '" + printable(text) + "'");
    }
    if (!is_utf8(text))
      throw InputError("--tag: '" + printable(as_utf8(text)) +
                       "' is not UTF-8; type it in a UTF-8 terminal");
    tags[text.substr(0, equals)] = without_logins(text.substr(equals + 1));
  }
  return tags;
}

bool speaks() { return mpi::rank_from_launcher().value_or(0) == 0; }

void warn(const std::string& message) { tell("mpibench: warning: " + message); }

void emit(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw RunError("standard output cannot be written");
  }
}

}  // namespace mpibench::cli
