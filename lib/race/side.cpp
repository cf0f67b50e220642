#include "race/side.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "results/dataset.hpp"
#include "support/files.hpp"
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

}  // namespace

void check_command(const Side& side, const std::string& flag, const std::string& adder) {
  if (trim(side.command).empty()) throw InputError(flag + ": the command is empty");
  // Launchers have an --output of their own, which stands before the program.
  const size_t own = side.command.rfind(" --output");
  if (own != std::string::npos && side.command.find(" --scenario") < own) {
    throw InputError(
        fmt::format("{}: leave --output out of the command; {} adds its own", flag, adder));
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

Attempt::Attempt(const Side& whose, const fs::path& results, size_t nth,
                 const std::string& more_flags)
    : side(whose.name),
      number(nth),
      folder(results),
      csv(folder / side / fmt::format("{:04}.csv", number)),
      log(fs::path(csv).replace_extension(".log")),
      command(fmt::format("{}{} --output {}", trim(whose.command), more_flags,
                          shell_word(fs::absolute(csv).string()))) {}

bool Attempt::holds_wrong_data() const {
  try {
    const results::Dataset dataset({csv.string()}, results::Dataset::Keep::times,
                                   [](const std::string&) {});
    return std::ranges::count(dataset.tracks(), results::Status::invalid, &results::Track::status) >
           0;
  } catch (const InputError&) {
    return false;
  }
}

void Attempt::report(const std::string& cause) const {
  tell(fmt::format(
      "mpibench: error: launch {} ({}) {}:\n  {}\n{}\nThe launches that finished are in {}", number,
      side, cause, command, end_of(log), folder.string()));
}

void Attempt::set_aside() const {
  std::error_code absent;
  fs::rename(csv, csv.string() + ".unfinished", absent);
}

ExitCode Attempt::run_alone() const {
  const ProcessEnd end = run_in_shell(command, log);
  const bool wrong_data = holds_wrong_data();
  if (end.ok() && fs::exists(csv) && !wrong_data) return ExitCode::ok;
  report(wrong_data ? "delivered wrong data" : end.ok() ? "wrote no results" : end.text());
  return wrong_data ? ExitCode::wrong_data : ExitCode::run_failed;
}

void Progress::show(size_t done, const std::string& detail) const {
  if (quiet_) return;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  const double left = spent.count() * (total_ - done) / std::max<size_t>(done, 1);
  tell(fmt::format("{} {} of {}: {}{}", unit_, done + 1, total_, detail,
                   done == 0 ? "" : ", about " + format_duration(left) + " left"));
}

}  // namespace mpibench::race
