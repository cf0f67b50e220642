#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "scenario/catalogue.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "system/mpi/library.hpp"
#include "tune/candidates.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

using Trial = analysis::Tuning::Trial;

constexpr std::int64_t header_bytes = 128;
/// No library has an eager limit below this.
constexpr std::int64_t least_large_message = 2048;

Change change_to(const std::string& name, const std::string& value) {
  return {name, name + '=' + value, {{name, value}}};
}

/// Only a row's total is known. Most experiments send it in parts, and a collective in shares.
std::set<std::int64_t> message_sizes(const std::vector<Benchmarks::Row>& rows) {
  std::set<std::int64_t> sizes;
  for (const Benchmarks::Row& row : rows) {
    const results::Declared& declared = scenario::catalogue().of(row.key.experiment);
    sizes.insert(row.key.bytes);
    if (declared.collective) sizes.insert(row.key.bytes / row.key.ranks);
    if (!declared.standard) sizes.insert(row.key.bytes / 2);
  }
  return sizes;
}

bool may_have(const Facts& facts, const std::string& name) {
  return facts.variable(name).is_known || name.starts_with("UCX_");
}

/// An eager limit is in use if changing it changes which messages are eager. Returns its value.
std::optional<std::int64_t> limit_in_use(Launcher& launcher, const Setting& setting,
                                         std::vector<Trial>& trials) {
  const Facts& baseline = launcher.baseline();
  const bool is_low = std::ranges::any_of(baseline.eager_bytes, [&](std::int64_t bytes) {
    return bytes > 0 && bytes < std::stoll(setting.values.front());
  });
  const Candidate test{
      change_to(setting.name, is_low ? setting.values.back() : setting.values.front())};
  Trial trial{setting.name, "benchmarks", Trial::Outcome::inactive};
  try {
    const Facts found = launcher.probe(test, "");
    for (size_t pair = 0; pair < found.eager_bytes.size(); ++pair) {
      if (found.eager_bytes[pair] == baseline.eager_bytes[pair]) continue;
      const Variable& variable = baseline.variable(setting.name);
      return variable.is_known ? std::stoll(variable.value) : baseline.eager_bytes[pair] * 4 / 3;
    }
    if (found.variable(setting.name).exported != test.front().variables.at(setting.name))
      throw Rejection{"did not take effect: the launcher overrides it, or does not pass it on"};
  } catch (const Rejection& rejection) {
    trial.outcome = Trial::Outcome::rejected;
    trial.note = rejection.cause;
  }
  trials.push_back(trial);
  return std::nullopt;
}

/// Of the limits that make the same messages eager, only the one nearest to the present limit.
void add_eager_limits(const Setting& setting, std::int64_t present,
                      const std::set<std::int64_t>& sizes, std::vector<Candidate>& pool) {
  const auto count_eager = [&](std::int64_t limit) {
    return std::distance(sizes.begin(), sizes.upper_bound(limit - header_bytes));
  };
  std::set<std::ptrdiff_t> seen{count_eager(present)};
  std::vector<std::string> values = setting.values;
  // Higher limits first, since they help more often.
  std::ranges::sort(values, {}, [&](const std::string& value) {
    return std::pair(std::stoll(value) < present, std::abs(std::stoll(value) - present));
  });
  for (const std::string& value : values) {
    if (!seen.insert(count_eager(std::stoll(value))).second) continue;
    pool.push_back({change_to(setting.name, value)});
    pool.back().front().lowers_eager_limit = std::stoll(value) < present;
  }
}

/// A list of transports is the site's choice, so only the words that the setting is about change.
std::string fitted_to(const std::string& list, const Setting& setting, const std::string& value) {
  if (setting.in_a_list.empty() || list.empty() || list == "all" || list == value) return value;
  if (list.starts_with('^')) return list + ',' + value.substr(1);
  std::vector<std::string> words = split(list, ',');
  for (std::string& word : words) {
    if (setting.in_a_list.contains(word)) word = setting.in_a_list.at(word);
  }
  std::erase(words, "");
  return join(words, ",");
}

void add_values(const Setting& setting, const Variable& variable, std::vector<Candidate>& pool) {
  for (const std::string& listed : setting.values) {
    const std::string value = fitted_to(variable.exported, setting, listed);
    const bool has_it = variable.choices.empty() || variable.choices.contains(value) ||
                        variable.as_name(value) != value;
    if (has_it && !variable.is_at(value)) pool.push_back({change_to(setting.name, value)});
  }
}

Change back_to_defaults(const Facts& baseline) {
  Change change{library_defaults};
  const std::vector<std::string> ours = table().variables();
  for (const auto& [name, value] : baseline.defaults) {
    if (std::ranges::count(ours, name) == 0 || !baseline.variable(name).is_known) continue;
    // MPICH shows its algorithms by number, and takes them by name.
    change.variables[name] =
        name.ends_with("_INTRA_ALGORITHM") ? "auto" : baseline.variable(name).as_name(value);
    change.may_change_digits |=
        name.find("coll_") != std::string::npos || name.ends_with("_ALGORITHM");
    change.lowers_eager_limit |= name.ends_with("eager_limit");
  }
  for (const Setting& setting : table().settings) {
    const std::string& now = baseline.variable(setting.name).exported;
    if (setting.standard && !now.empty() && now != *setting.standard)
      change.variables[setting.name] = *setting.standard;
  }
  change.label = library_defaults;
  return change;
}

}  // namespace

std::vector<Candidate> settings_to_try(Launcher& launcher, const std::vector<Benchmarks::Row>& rows,
                                       analysis::Tuning& tuning) {
  const Facts& baseline = launcher.baseline();
  const std::set<std::int64_t> sizes = message_sizes(rows);
  std::vector<Candidate> limits, pool;
  std::set<std::string> transports;
  for (const Setting& setting : table().settings) {
    if (!setting.is_eager_limit || !may_have(baseline, setting.name)) continue;
    if (const auto present = limit_in_use(launcher, setting, tuning.trials)) {
      transports.insert(setting.transport);
      add_eager_limits(setting, *present, sizes, limits);
    }
  }
  if (const Change defaults = back_to_defaults(baseline); !defaults.variables.empty())
    pool.push_back({defaults});
  for (const Setting& setting : table().settings) {
    const Variable& variable = baseline.variable(setting.name);
    // With XPMEM, Open MPI 5 overwrites its eager limit, and then no transport proves to be in use.
    const bool is_in_use = transports.contains(setting.transport) ||
                           (variable.is_known && (transports.empty() || setting.transport.empty()));
    if (!setting.is_eager_limit && is_in_use && *sizes.rbegin() >= least_large_message)
      add_values(setting, variable, pool);
  }
  std::ranges::move(limits, std::back_inserter(pool));
  return pool;
}

OwnSetting::OwnSetting(const std::string& text) {
  const size_t equals = text.find('=');
  name = trim(text.substr(0, equals));
  if (equals == std::string::npos || equals + 1 == text.size() ||
      !std::regex_match(name, std::regex("[A-Za-z_]\\w{0,200}"))) {
    throw InputError(
        "--try: expected the name of an environment variable and its values, as in "
        "OMP_WAIT_POLICY=active,passive, not '" +
        printable(text.substr(0, equals)) + "'");
  }
  if (names_a_credential(name) || without_logins(text) != text) {
    throw InputError("--try: " + name +
                     " looks like a credential, and tune writes down every value that it tries");
  }
  for (const std::string& part : split(text.substr(equals + 1), ',')) {
    const bool continues = !values.empty() && values.back().ends_with('\\');
    if (continues) values.back().replace(values.back().size() - 1, 1, ',' + part);
    if (!continues) values.emplace_back(trim(part));
  }
}

std::vector<Candidate> candidates_for(const std::vector<OwnSetting>& settings,
                                      const Facts& baseline) {
  std::vector<Candidate> pool;
  for (const auto& [name, values] : settings) {
    const Variable& variable = baseline.variable(name);
    const bool lacks_prefix = variable.is_known && !name.starts_with("OMPI_MCA_") &&
                              mpi::library_is("Open MPI", "0", "99");
    for (const std::string& value : values) {
      if (variable.is_at(value)) continue;
      pool.push_back({change_to(lacks_prefix ? "OMPI_MCA_" + name : name, value)});
      pool.back().front().may_change_digits = true;
    }
  }
  return pool;
}

}  // namespace mpibench::tune
