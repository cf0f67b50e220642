#include "tune/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "support/random.hpp"
#include "support/text.hpp"
#include "system/mpi/library.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

std::string export_line(const std::string& name, const std::string& value) {
  return fmt::format("export {}={}\n", name, shell_word(value));
}

}  // namespace

std::string as_comment(const std::string& text) {
  std::string lines;
  for (const std::string& line : split(wrap(printable(text), 0, 98), '\n'))
    lines += "# " + line + '\n';
  return lines;
}

Environment::Environment(const Candidate& candidate, const Facts& baseline,
                         const std::filesystem::path& rules_stem, const std::string& launcher) {
  std::vector<std::string> subjects = subjects_of(candidate);
  // The other changes apply on top of the defaults.
  std::stable_partition(subjects.begin(), subjects.end(),
                        [](const std::string& subject) { return subject == library_defaults; });
  Candidate ruled;
  for (const std::string& subject : subjects) {
    const Candidate own = only(candidate, subject);
    if (own.front().rule) {
      ruled = joined(ruled, own);
      continue;
    }
    sections_.push_back({{subject}});
    for (const auto& [name, value] : own.back().variables) set(name, value);
  }
  if (!ruled.empty()) add_rules(ruled, baseline, rules_stem);
  if (mpi::library_is("Open MPI", "0", "99")) add_forwarding(launcher);
}

void Environment::set(const std::string& name, const std::string& value) {
  for (Section& section : sections_) section.variables.erase(name);
  sections_.back().variables[name] = value;
}

std::string Environment::value_of(const std::string& name, const Facts& baseline) const {
  for (const Section& section : sections_) {
    if (section.variables.contains(name))
      return baseline.variable(name).as_number(section.variables.at(name));
  }
  return baseline.variable(name).value;
}

/// Open MPI reads one rules file, so ours has to repeat whatever is in force outside our changes.
void Environment::add_rules(const Candidate& ruled, const Facts& baseline,
                            const std::filesystem::path& stem) {
  const auto number = [&](const std::string& name) {
    return std::atoll(value_of(name, baseline).c_str());
  };
  const bool were_on = number(rules_switch) != 0;
  Rules rules(were_on && !value_of(rules_file, baseline).empty() ? baseline.rules : "");
  sections_.push_back({subjects_of(ruled)});
  for (const Collective& collective : table().collectives) {
    const Rules::Choice forced{number(collective.open_mpi_variable()),
                               number(collective.open_mpi_variable("_chain_fanout")),
                               number(collective.open_mpi_variable("_segmentsize"))};
    if (forced.algorithm == 0 || (were_on && only(ruled, collective.operation).empty())) continue;
    // From version 5 on, a forced algorithm wins over the file.
    if (were_on) rules.force(collective.rule_id, forced, mpi::library_is("Open MPI", "5", "99"));
    set(collective.open_mpi_variable(), "0");
  }
  for (const Change& change : ruled) {
    const auto& [ranks, sizes, choice] = *change.rule;
    rules.set(table().collective(change.subject).rule_id, ranks, sizes, choice);
    for (const auto& [name, value] : change.variables) set(name, value);
  }
  rules_ = rules.text();
  rules_path_ = fmt::format("{}.{:08x}.rules", absolute(stem).lexically_normal().string(),
                            stable_hash(rules_) >> 32);
  set(rules_switch, "1");
  set(rules_file, rules_path_);
}

void Environment::add_forwarding(const std::string& launcher) {
  // Before version 5, mpirun refuses the documented list beside -x, and takes this one.
  const bool has_x = launcher.find(" -x ") != std::string::npos;
  const bool is_old = mpi::library_is("Open MPI", "0", "5");
  const std::string list =
      has_x && is_old ? "OMPI_MCA_mca_base_env_list_internal" : "OMPI_MCA_mca_base_env_list";
  const char* in_force = std::getenv(list.c_str());
  const std::vector<std::string> earlier = split(in_force != nullptr ? in_force : "", ';');
  std::vector<std::string> names = variable_names();
  std::erase_if(names, [&](const std::string& name) {
    return name.starts_with("OMPI_") || std::ranges::count(earlier, name) > 0;
  });
  if (names.empty()) return;
  // The earlier list may hold values, such as TOKEN=..., so the file only refers to it.
  forwarding_ = as_comment(std::string("So that mpirun passes these on to other hosts.") +
                           (is_old && !has_x ? " Add to this list in place of using -x." : "")) +
                (earlier.empty()
                     ? export_line(list, join(names, ";"))
                     : fmt::format("export {0}=\"${{{0}:+${0};}}{1}\"\n", list, join(names, ";")));
}

std::string Environment::exports(
    const std::function<std::string(const std::string&)>& comment) const {
  std::string text;
  for (const Section& section : sections_) {
    text += '\n';
    for (const std::string& subject : section.subjects) text += comment ? comment(subject) : "";
    for (const auto& [name, value] : section.variables) text += export_line(name, value);
  }
  return forwarding_.empty() ? text : text + '\n' + forwarding_;
}

std::vector<std::string> Environment::variable_names() const {
  std::vector<std::string> names;
  for (const Section& section : sections_) {
    for (const auto& variable : section.variables) names.push_back(variable.first);
  }
  return names;
}

std::optional<std::string> Environment::doubt_from(const Facts& found,
                                                   const Facts& baseline) const {
  for (const Section& section : sections_) {
    for (const auto& [name, wanted] : section.variables) {
      const Variable &now = found.variable(name), &before = baseline.variable(name);
      if (now.exported != wanted)
        return fmt::format("the launcher overrides {}, or does not pass it on", name);
      if (found.disagreements.contains(name))
        return fmt::format("{} does not reach {}", name, found.disagreements.at(name));
      const auto other = before.exported != wanted ? std::optional(before.value) : std::nullopt;
      if (const auto cause = mpi::why_not_taken(name, wanted, now.is_known ? &now : nullptr, other))
        return name + ": " + *cause;
    }
  }
  if (!rules_.empty() && (found.rules != rules_ || found.disagreements.contains(rules_text)))
    return fmt::format("not every host can read {}", rules_path_.string());
  return std::nullopt;
}

}  // namespace mpibench::tune
