#include "race/side.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "results/dataset.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::race {
namespace {

/// Older launches in a side's folder would be compared too, so it has to be empty.
void make_empty_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw RunError(folder.string() + ": cannot be made: " + error.message());
  if (!fs::is_empty(folder)) {
    throw InputError(folder.string() + ": is not empty; give --results a new folder");
  }
}

}  // namespace

std::string end_of(const fs::path& log) {
  constexpr size_t most_lines = 40;
  std::vector<std::string> lines = split(trim(read_file(log, std::int64_t{1} << 30)), '\n');
  if (lines.empty()) return "It printed nothing.";
  auto tail = lines.end() - std::min(lines.size(), most_lines);
  // A library's stack trace must not crowd out the line that names the cause.
  const auto cause = std::find_if(lines.begin(), tail, [](const std::string& line) {
    return line.starts_with("mpibench: error:");
  });
  if (cause != tail) *tail = *cause + " [...]";
  lines.erase(lines.begin(), tail);
  for (std::string& line : lines) line = "  | " + printable(line);
  return "Its output, in " + log.string() + ", ends:\n" + join(lines, "\n");
}

bool Side::runs_program() const {
  std::istringstream text(command);
  const std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  // At the start of a command, `time` is the shell's.
  const auto ours = std::ranges::adjacent_find(words, [](const auto& before, const auto& word) {
    return word == "time" && before.find_first_of(";&|(", before.size() - 1) == std::string::npos;
  });
  return std::find(ours, words.end(), "--") != words.end();
}

void check_command(const Side& side, const std::string& flag, const std::string& adder) {
  if (trim(side.command).empty()) throw InputError(flag + ": the command is empty");
  if (side.runs_program()) return;  // `time` checks its own flags
  // Launchers have an --output of their own, which stands before the program.
  const size_t own = side.command.rfind(" --output");
  if (own != std::string::npos && side.command.find(" --scenario") < own) {
    throw InputError(
        fmt::format("{}: leave --output out of the command; {} adds its own", flag, adder));
  }
}

void check_alike(const std::vector<Side>& sides) {
  const auto program = std::ranges::find(sides, true, &Side::runs_program),
             other = std::ranges::find(sides, false, &Side::runs_program);
  if (program == sides.end() || other == sides.end()) return;
  throw InputError(
      fmt::format("the side {} runs a program through `mpibench time`, and {} does not",
                  program->name, other->name));
}

void check_folders_differ(const std::vector<Side>& sides, const fs::path& results, double timeout) {
  std::map<std::string, std::string> users;
  for (const Side& side : sides) {
    const Attempt question(side, results, 0, {.asks_for_folder = true});
    const ProcessEnd end = run_in_shell(question.script, question.log, after(timeout));
    if (end.interrupted) throw RunError(fmt::format("stopped by signal {}", end.signal));
    const bool answered = fs::exists(question.csv);
    const std::string answer = answered ? read_file(question.csv, 1 << 20) : end_of(question.log);
    fs::remove(question.csv);
    if (!answered) {
      throw RunError(fmt::format("the side {} {} without saying where its program runs:\n  {}\n{}",
                                 side.name, end.text(), question.command, answer));
    }
    fs::remove(question.log);
    if (const auto [user, is_new] = users.emplace(answer, side.name); !is_new) {
      throw InputError(fmt::format(
          "{} and {} would both run in {}, at the same time, and could spoil each other's files. "
          "Start each side with `cd FOLDER &&`, or pass --same-folder if this is harmless",
          user->second, side.name, answer));
    }
  }
}

fs::path prepare_folder(const std::string& given, const std::string& prefix,
                        const std::vector<Side>& sides) {
  const std::string stamp =
      fmt::format("results/{}-{:%Y%m%dT%H%M%S}Z", prefix, fmt::gmtime(std::time(nullptr)));
  fs::path folder = given.empty() ? stamp : given;
  std::error_code ignored;
  for (int n = 2; given.empty() && fs::exists(folder, ignored); ++n)
    folder = fmt::format("{}-{}", stamp, n);
  for (const Side& side : sides) make_empty_folder(folder / side.name);
  return folder;
}

Attempt::Attempt(const Side& whose, const fs::path& results, size_t nth, Request request)
    : side(whose.name),
      number(nth),
      folder(results),
      csv(folder / side / fmt::format("{:04}.csv", number)),
      log(fs::path(csv).replace_extension(".log")),
      runs_program(whose.runs_program()) {
  request.output = fs::absolute(csv);
  const std::string whole =
      std::string(trim(whose.command)) + (runs_program ? "" : request.as_flags());
  command = public_command(whole);
  script = request.as_export() + '\n' + whole;
}

std::optional<std::string> Attempt::note_of(results::Status status) const {
  try {
    const results::Dataset dataset({csv.string()}, results::Dataset::Keep::times,
                                   [](const std::string&) {});
    const auto found = std::ranges::find(dataset.tracks(), status, &results::Track::status);
    return found == dataset.tracks().end() ? std::nullopt : std::optional(found->note);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Attempt::report(const std::string& cause, bool with_output) const {
  tell(fmt::format(
      "mpibench: error: launch {} ({}) {}:\n  {}\n{}The launches that finished are in {}", number,
      side, cause, command, with_output ? end_of(log) + '\n' : "", folder.string()));
}

void Attempt::set_aside() const {
  std::error_code absent;
  fs::rename(csv, csv.string() + ".unfinished", absent);
}

void Attempt::clear() const {
  fs::create_directories(csv.parent_path());
  for (const char* ending : {".csv", ".csv.unfinished", ".csv.journal", ".json", ".turns"})
    fs::remove(fs::path(csv).replace_extension(ending));
}

ExitCode Attempt::run_alone() const {
  const ProcessEnd end = run_in_shell(script, log);
  const bool wrong_data = holds_wrong_data();
  const auto failure = runs_program ? note_of(results::Status::failed) : std::nullopt;
  if (end.ok() && fs::exists(csv) && !wrong_data && !failure) return ExitCode::ok;
  report(wrong_data  ? "delivered wrong data"
         : !end.ok() ? end.text()
         : failure   ? "failed: " + *failure
                     : "wrote no results");
  return wrong_data ? ExitCode::wrong_data : ExitCode::run_failed;
}

void Progress::show(size_t done, const std::string& detail) const {
  if (quiet_) return;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  const double left = spent.count() * (total_ - done) / std::max<size_t>(done - done_before_, 1);
  tell(fmt::format("{} {} of {}: {}{}", unit_, done + 1, total_, detail,
                   done == done_before_ ? "" : ", about " + format_duration(left) + " left"));
}

}  // namespace mpibench::race
