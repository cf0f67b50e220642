#include "tune/launcher.hpp"

#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <random>

#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "system/mpi/library.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

/// A first launch may have to wait in a queue.
constexpr double first_patience = 300;

volatile std::sig_atomic_t is_interrupted = 0;

/// While a command runs, race::Processes takes the signals instead.
void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, [](int) { is_interrupted = 1; }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

std::string as_arguments(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += ' ' + shell_word(word);
  return text;
}

}  // namespace

std::string with_cause_from(const fs::path& log, const std::string& what_happened) {
  std::ifstream lines(log);
  std::string cause;
  for (std::string line; cause.empty() && std::getline(lines, line);) {
    constexpr std::string_view mark = "mpibench: error: ";
    if (const size_t at = line.find(mark); at != std::string::npos)
      cause = ": " + line.substr(at + mark.size(), 300);
  }
  return fmt::format("{}{}; see {}", what_happened, cause, log.string());
}

Launcher::Launcher(std::string command, fs::path folder, double budget)
    : command_(std::move(command)), folder_(std::move(folder)), deadline_(race::after(budget)) {
  catch_signals();
  ::setenv("SLURM_OVERLAP", "1", 0);  // the sides of a race are alive together
}

double Launcher::elapsed() const {
  return std::chrono::duration<double>(race::Clock::now() - start_).count();
}

Environment Launcher::environment_of(const Candidate& candidate) const {
  return {candidate, baseline_, rules_stem_, command_};
}

std::string Launcher::name_of(const Candidate& candidate) {
  const Environment environment = environment_of(candidate);
  const auto [entry, is_new] = names_.try_emplace(
      environment.exports(), candidate.empty() ? "baseline" : fmt::format("try-{}", names_.size()));
  if (is_new) {
    replace_file(folder_ / "settings" / (entry->second + ".env"),
                 as_comment(describe(candidate)) + entry->first);
    if (!environment.rules().empty() && !fs::exists(environment.rules_path()))
      replace_file(environment.rules_path(), environment.rules());
  }
  return entry->second;
}

race::Side Launcher::side(const Candidate& candidate, const std::string& arguments,
                          const fs::path& results) {
  const std::string name = name_of(candidate);
  fs::create_directories(results / name);
  return {name,
          fmt::format(". {}; {} {} {}",
                      shell_word(fs::absolute(folder_ / "settings" / (name + ".env")).string()),
                      command_, shell_word(fs::canonical("/proc/self/exe").string()), arguments)};
}

race::Attempt Launcher::attempt(const race::Side& side, const fs::path& results) {
  return {side, results, launches_ += 2};  // by two, so that sets of odd and even numbers alternate
}

std::optional<std::string> Launcher::run(const std::string& script, const fs::path& log,
                                         double patience) {
  if (is_interrupted != 0) throw Interrupted();
  const race::ProcessEnd end =
      race::run_in_shell(script, log, std::min(race::after(patience), deadline_));
  if (end.interrupted) throw Interrupted();
  if (end.ok()) return std::nullopt;
  if (race::Clock::now() >= deadline_) throw OutOfTime();
  return with_cause_from(log, end.text());
}

std::variant<std::vector<race::Attempt>, race::Failure> Launcher::run_set(
    const std::vector<race::Side>& sides, const fs::path& results, double patience) {
  static const std::uint64_t seed = std::random_device()();
  if (is_interrupted != 0) throw Interrupted();
  const race::SetPlan plan{results, ++launches_, 0, seed, patience, deadline_, false};
  if (const std::optional<race::Failure> failure = race::run_set(sides, plan)) {
    if (failure->kind == race::Failure::Kind::interrupted) throw Interrupted();
    if (failure->kind == race::Failure::Kind::out_of_time) throw OutOfTime();
    return *failure;
  }
  std::vector<race::Attempt> attempts;
  attempts.reserve(sides.size());
  for (const race::Side& own : sides) attempts.emplace_back(own, results, plan.number);
  return attempts;
}

Facts Launcher::probe(const Candidate& candidate, const std::string& arguments) {
  const fs::path results = folder_ / "settings";
  const race::Side own = side(candidate, "settings" + arguments, results);
  const fs::path log = attempt(own, results).log, answer = fs::path(log).replace_extension(".json");
  const double patience = start_up_seconds_ > 0 ? 10 + 10 * start_up_seconds_ : first_patience;
  const auto cause =
      run(own.command + " --output " + shell_word(fs::absolute(answer).string()), log, patience);
  if (baseline_.ranks == 0 && (cause || !fs::exists(answer))) {
    throw RunError(
        fmt::format("the first launch {}:\n  {}\n{}",
                    cause ? "failed" : "left no file here; its rank 0 has to see this folder",
                    public_command(own.command), race::end_of(log)));
  }
  if (cause || !fs::exists(answer)) throw Rejection{cause.value_or("wrote nothing")};
  const std::string text = read_file(answer, 1 << 26);
  fs::remove(answer);  // it has the environment's values, whatever they are
  return facts_from_json(text);
}

void Launcher::probe_baseline(const std::vector<std::string>& names) {
  const double start = elapsed();
  baseline_ = probe({}, " --defaults" + as_arguments(names));
  start_up_seconds_ = elapsed() - start;
  if (baseline_.ranks < 2) {
    throw InputError(fmt::format(
        "--launcher: '{}' starts jobs of one rank; ask for two or more, with the launcher of {}",
        public_command(command_), mpi::library_name()));
  }
  if (baseline_.mpi_library != mpi::library_name()) {
    throw InputError(fmt::format(
        "--launcher: its ranks run on {}, but tune has planned for {}; choose the library for "
        "both, by its module, LD_LIBRARY_PATH or the archive's MPIBENCH_MPI",
        baseline_.mpi_library, mpi::library_name()));
  }
  note_input(baseline_.variable(rules_file).value);
}

std::optional<std::string> Launcher::obstacle(const Candidate& candidate) {
  const std::string name = name_of(candidate);
  if (candidate.empty() || obstacles_.contains(name)) return obstacles_[name];
  const Environment environment = environment_of(candidate);
  try {
    const Facts found = probe(candidate, as_arguments(environment.variable_names()));
    const std::optional<std::string> doubt = environment.doubt_from(found, baseline_);
    return obstacles_[name] = doubt ? std::optional("did not take effect: " + *doubt) : doubt;
  } catch (const Rejection& rejection) {
    return obstacles_[name] = rejection.cause;
  }
}

}  // namespace mpibench::tune
