#include <fmt/format.h>

#include <regex>

#include "scenario/catalogue.hpp"
#include "support/text.hpp"
#include "system/mpi/library.hpp"
#include "tune/candidates.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

/// What Open MPI gives a forced algorithm by default.
constexpr std::int64_t usual_fan_out = 4;

/// The rows of one collective, by their ranks and bytes.
using Calls = std::map<int, std::map<std::int64_t, Rows>>;

/// The libraries choose the algorithms of nonblocking and persistent calls elsewhere.
bool makes_the_call(const results::RowKey& key, const Collective& collective) {
  if (key.experiment + '/' + key.method == collective.also) return true;
  if (key.experiment != "collective" || key.method == "nonblocking" || key.method == "persistent")
    return false;
  const Value keys = scenario::catalogue().of(key.experiment).values(key.params);
  return keys.at("operation").is_word(collective.operation);
}

Calls calls_of(const Collective& collective, const std::vector<Benchmarks::Row>& rows) {
  Calls calls;
  for (size_t i = 0; i < rows.size(); ++i) {
    const results::RowKey& key = rows[i].key;
    if (key.ranks > 1 && makes_the_call(key, collective))
      calls[static_cast<int>(key.ranks)][key.bytes].push_back(i);
  }
  return calls;
}

Rows all_of(const std::map<std::int64_t, Rows>& by_size) {
  Rows all;
  for (const auto& [bytes, rows] : by_size) all.insert(all.end(), rows.begin(), rows.end());
  return all;
}

Change option(const Collective& collective, const std::string& algorithm, const Rows& rows) {
  return {.subject = collective.operation,
          .label = collective.operation + " by " + algorithm,
          .rows = rows,
          .may_change_digits = collective.reduces};
}

/// MPICH takes one algorithm for all sizes and ranks.
AlgorithmChoice mpich_choice(const Collective& collective, const Calls& calls, const Facts& facts) {
  AlgorithmChoice choice;
  for (const auto& entry : calls)
    std::ranges::copy(all_of(entry.second), std::back_inserter(choice.rows));
  const Variable& variable = facts.variable(collective.mpich_variable());
  const std::string device = collective.mpich_variable("DEVICE_COLLECTIVE");
  for (const std::string& name : collective.mpich_algorithms) {
    if (variable.exported == name ||
        !std::regex_search(variable.description, std::regex(name + " +- ")))
      continue;
    Change& change = choice.options.emplace_back(option(collective, name, choice.rows));
    change.variables[collective.mpich_variable()] = name;
    // Or the device layer would choose first.
    if (facts.variable(device).is_known) change.variables[device] = "0";
  }
  return choice;
}

/// The settings without which Open MPI would not look at the rules.
std::map<std::string, std::string> conditions_of_rules(const Facts& facts) {
  const bool han_goes_first = facts.nodes > 1 && mpi::library_is("Open MPI", "5", "99") &&
                              facts.variable(han_priority).is_known;
  if (han_goes_first) return {{han_priority, "0"}};
  return {};
}

AlgorithmChoice open_mpi_choice(const Collective& collective, int ranks, SizeRange sizes,
                                const Rows& rows, const Facts& facts) {
  AlgorithmChoice choice{rows};
  const SizeRange in_rule = sizes == SizeRange()
                                ? sizes
                                : SizeRange{collective.rule_size(sizes.from, ranks),
                                            collective.rule_size(sizes.to, ranks)};
  for (const auto& [name, number] : facts.variable(collective.open_mpi_variable()).choices) {
    const bool is_librarys = number == "0";
    if ((name == "two_proc" && ranks != 2) ||
        (is_librarys && facts.variable(rules_switch).value != "1"))
      continue;
    Change change = option(collective, is_librarys ? "the library's choice" : name, rows);
    if (ranks != facts.ranks) change.label += fmt::format(" on {} ranks", ranks);
    change.variables = conditions_of_rules(facts);
    change.may_change_digits |= !change.variables.empty();
    change.sizes = sizes;
    change.rule = {ranks, in_rule, {std::stoll(number), is_librarys ? 0 : usual_fan_out}};
    choice.options.push_back(std::move(change));
  }
  return choice;
}

void add_open_mpi_choices(const Collective& collective, const Calls& calls, const Facts& facts,
                          std::vector<AlgorithmChoice>& choices) {
  for (const auto& [ranks, by_size] : calls) {
    if (!collective.by_size) {
      choices.push_back(open_mpi_choice(collective, ranks, {}, all_of(by_size), facts));
      continue;
    }
    std::vector<std::int64_t> sizes;
    for (const auto& entry : by_size) sizes.push_back(entry.first);
    const std::vector<SizeRange> ranges = ranges_around(sizes);
    for (size_t i = 0; i < sizes.size(); ++i)
      choices.push_back(open_mpi_choice(collective, ranks, ranges[i], by_size.at(sizes[i]), facts));
  }
}

/// Takes out the collectives for which a rule would have no effect.
void keep_ruled(std::map<std::string, Calls>& used, Launcher& launcher, analysis::Tuning& tuning) {
  using Outcome = analysis::Tuning::Trial::Outcome;
  std::string arguments;
  for (const auto& [operation, calls] : used) {
    for (const auto& [ranks, by_size] : calls) {
      for (const auto& entry : by_size)
        arguments += fmt::format(" --rule {},{},{}", operation, ranks, entry.first);
    }
  }
  const auto give_up = [&](const std::string& cause) {
    tuning.trials.push_back(
        {"algorithms of the collectives", "benchmarks", Outcome::rejected, {}, cause});
    used.clear();
  };
  try {
    const Rules earlier(launcher.baseline().rules);
    const Change conditions{"rules", "rules", conditions_of_rules(launcher.baseline())};
    for (const std::string& operation : launcher.probe({conditions}, arguments).ignoring_rules) {
      tuning.trials.push_back({"algorithms of " + operation,
                               "benchmarks",
                               Outcome::inactive,
                               {},
                               "the library does not follow rules for it here"});
      used.erase(operation);
    }
  } catch (const InputError& error) {
    give_up(fmt::format("the rules file that is in use can't be added to: {}", error.what()));
  } catch (const Rejection& rejection) {
    give_up("a test of the rules " + rejection.cause);
  }
}

}  // namespace

std::vector<AlgorithmChoice> algorithms_to_try(Launcher& launcher,
                                               const std::vector<Benchmarks::Row>& rows,
                                               analysis::Tuning& tuning) {
  const Facts& facts = launcher.baseline();
  std::map<std::string, Calls> ruled;
  std::vector<AlgorithmChoice> choices;
  for (const Collective& collective : table().collectives) {
    const Calls calls = calls_of(collective, rows);
    if (calls.empty()) continue;
    if (facts.variable(collective.open_mpi_variable()).is_known)
      ruled[collective.operation] = calls;
    choices.push_back(mpich_choice(collective, calls, facts));
  }
  if (!ruled.empty()) keep_ruled(ruled, launcher, tuning);
  for (const auto& [operation, calls] : ruled)
    add_open_mpi_choices(table().collective(operation), calls, facts, choices);
  std::erase_if(choices, [](const AlgorithmChoice& choice) { return choice.options.empty(); });

  std::map<std::string, size_t> counts;
  for (const AlgorithmChoice& choice : choices) {
    size_t& count = counts[choice.options.front().subject];
    count = std::max(count, choice.options.size());
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [operation, count] : counts)
    parts.push_back(fmt::format("{} for {}", count, operation));
  if (!parts.empty()) {
    tuning.notes.push_back(
        fmt::format("Algorithms in the search: {}. Those that won at no size are not listed.",
                    listed(parts, "and")));
  }
  return choices;
}

}  // namespace mpibench::tune
