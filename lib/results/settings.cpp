#include "results/settings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "support/secrets.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

/// These describe the host, and tune nothing.
constexpr std::array host_facts{"binding", "compiler",      "cpu",        "kernel",
                                "device",  "device_driver", "device_path"};

/// The columns that describe a launch, in the order in which their differences are shown.
constexpr std::array launch_columns{"mpi_library",  "world_ranks",   "nodes",
                                    "thread_level", "scenario_hash", "warnings",
                                    "system",       "tool",          "version"};

/// For each setting, the names of its numbers.
using ValueNames = std::map<std::string, Pairs>;

/// Release 0.1.0 stored only numbers, so its launches borrow the names from those beside them.
ValueNames value_names_in(std::span<const Launch> launches, ValueNames names = {}) {
  for (const Launch& launch : launches) {
    if (launch.setup)
      names.insert(launch.setup->value_names.begin(), launch.setup->value_names.end());
  }
  return names;
}

/// The settings of a launch, by name.
struct Record {
  enum Source { columns, environment, library };
  struct Entry {
    std::string value;
    Source source;
    /// With its prefix, if it came as a variable.
    std::string spelling;

    std::strong_ordering operator<=>(const Entry&) const = default;
  };

  Record(const Launch& launch, const ValueNames& borrowed) {
    if (const std::string& level = launch.thread_level(); !level.empty())
      entries["thread_level"] = {level, columns};
    const std::string& tool = launch.settings.at("tool");
    entries["tool"] = {tool.empty() ? "mpibench" : tool, columns};
    if (!launch.setup) return;
    const Setup& setup = *launch.setup;
    const auto add = [&](const std::string& spelling, const std::string& value, Source source) {
      const std::string name = setting_name(spelling);
      const ValueNames& names = setup.value_names.contains(name) ? setup.value_names : borrowed;
      const bool has_name = names.contains(name) && names.at(name).contains(value);
      entries[name] = {has_name ? names.at(name).at(value) : value, source, spelling};
    };
    for (const auto& [name, value] : setup.mpi_settings.value_or(Pairs()))
      add(name, value, library);
    for (const auto& [name, value] : setup.settings) {
      // MPICH's launcher passes the host's name as if it were a setting.
      if (!name.ends_with("_HOSTNAME")) add(name, value, environment);
    }
    has_source = {false, true, setup.mpi_settings.has_value()};
    lacks_keys = !setup.idle_settings;
  }

  std::strong_ordering operator<=>(const Record&) const = default;

  std::map<std::string, Entry> entries;
  /// Where a source was read, a setting that it lacks is at its default.
  std::array<bool, 3> has_source{};
  /// Release 0.1.0 took every setting with "key" in its name for a secret, UCX_IB_PKEY too.
  bool lacks_keys = false;
};

using Records = std::vector<const Record*>;
/// For each setting: the sources that it came from, each with its spelling there.
using Origins = std::map<std::string, std::map<Record::Source, std::string>>;

Origins origins_in(const Records& records) {
  Origins origins;
  for (const Record* record : records) {
    for (const auto& [name, entry] : record->entries) origins[name][entry.source] = entry.spelling;
  }
  return origins;
}

/// `unset` stands for the default. A launch that could not have recorded the setting adds nothing.
std::set<std::string> values_of(const Origins::value_type& setting, const Records& records,
                                const std::string& unset) {
  const bool is_key = lower(setting.first).find("key") != std::string::npos;
  std::set<std::string> values;
  for (const Record* record : records) {
    const auto was_read = [&](const auto& origin) { return record->has_source[origin.first]; };
    if (const auto entry = record->entries.find(setting.first); entry != record->entries.end()) {
      values.insert(entry->second.value);
    } else if (std::ranges::any_of(setting.second, was_read) && !(record->lacks_keys && is_key)) {
      values.insert(unset);
    }
  }
  return values;
}

Variations variations_of(const Records& records) {
  Variations found;
  for (const auto& setting : origins_in(records)) {
    if (auto values = values_of(setting, records, "default"); values.size() > 1)
      found[setting.first] = std::move(values);
  }
  return found;
}

/// Launches of one system and library that record the same.
using Kind = std::pair<SiteKey, Record>;

/// For each point that several kinds of launch measured: those kinds.
std::set<std::set<const Kind*>> kinds_sharing_a_point(const std::vector<const Kind*>& kind_of,
                                                      const std::vector<Track>& tracks) {
  std::set<std::set<const Kind*>> all;
  for (const Track& track : tracks) {
    std::set<const Kind*> met;
    for (const Result& result : track.timings) met.insert(kind_of[result.launch]);
    for (const Result& result : track.misses) met.insert(kind_of[result.launch]);
    if (met.size() > 1) all.insert(std::move(met));
  }
  return all;
}

std::string setting_of(const Record& record, const std::set<std::string>& names) {
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    const auto found = record.entries.find(name);
    if (found != record.entries.end()) parts.push_back(name + '=' + found->second.value);
  }
  const bool only_columns = names.size() == names.count("thread_level") + names.count("tool");
  if (!names.empty() && !only_columns && !record.has_source[Record::environment])
    parts.emplace_back("no manifest");
  return parts.empty() && !names.empty() ? "default settings" : join(parts, " ");
}

}  // namespace

void tell_settings_apart(std::vector<Launch>& launches, const std::vector<Track>& tracks) {
  const ValueNames names = value_names_in(launches);
  std::set<Kind> kinds;
  std::vector<const Kind*> kind_of;
  kind_of.reserve(launches.size());
  for (Launch& launch : launches) {
    Record record(launch, names);
    for (const char* fact : host_facts) record.entries.erase(fact);
    kind_of.push_back(&*kinds.emplace(launch.site(), std::move(record)).first);
  }
  std::map<SiteKey, std::set<std::string>> telling;
  for (const std::set<const Kind*>& met : kinds_sharing_a_point(kind_of, tracks)) {
    std::map<SiteKey, Records> by_site;
    for (const Kind* kind : met) by_site[kind->first].push_back(&kind->second);
    for (const auto& [site, records] : by_site) {
      for (const auto& variation : variations_of(records)) telling[site].insert(variation.first);
    }
  }
  for (size_t i = 0; i < launches.size(); ++i)
    launches[i].setting = setting_of(kind_of[i]->second, telling[kind_of[i]->first]);
}

Variations variations_among(const std::vector<Launch>& launches,
                            std::span<const std::uint32_t> some) {
  ValueNames names;
  for (const std::uint32_t launch : some)
    names = value_names_in({&launches[launch], 1}, std::move(names));
  std::set<Record> distinct;
  Records records;
  for (const std::uint32_t launch : some) {
    if (const auto [record, added] = distinct.emplace(launches[launch], names); added)
      records.push_back(&*record);
  }
  return variations_of(records);
}

std::vector<Difference> differences_between(std::span<const Launch> before,
                                            std::span<const Launch> after) {
  std::vector<Difference> differences;
  const auto note = [&](const std::string& setting, const auto& values_in) {
    const std::set<std::string> old = values_in(0), now = values_in(1);
    if (old != now && !old.empty() && !now.empty())
      differences.push_back({setting, {old.begin(), old.end()}, {now.begin(), now.end()}});
  };
  const std::array groups{before, after};
  for (const char* column : launch_columns) {
    note(column, [&](size_t group) {
      std::set<std::string> values;
      for (const Launch& launch : groups[group]) values.insert(launch.settings.at(column));
      return values;
    });
  }
  std::set<Record> distinct;
  const ValueNames names = value_names_in(before, value_names_in(after));
  std::array<Records, 2> records;
  Records all;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const Launch& launch : groups[group]) {
      Record record(launch, names);
      // An imported launch has its tags among its settings, and tags are shown by themselves.
      if (!launch.settings.at("tool").empty()) {
        for (const auto& tag : parse_pairs(launch.tags))
          record.entries.erase(setting_name(tag.first));
      }
      records[group].push_back(all.emplace_back(&*distinct.insert(std::move(record)).first));
    }
  }
  const Origins origins = origins_in(all);
  std::map<std::pair<Record::Source, std::string>, const Origins::value_type*> in_order;
  for (const auto& setting : origins) in_order[*setting.second.begin()] = &setting;
  for (const auto& [origin, setting] : in_order) {
    if (origin.first == Record::columns) continue;
    note(origin.second,
         [&, own = setting](size_t group) { return values_of(*own, records[group], ""); });
  }
  return differences;
}

std::vector<IdleSetting> idle_only_in(std::span<const Launch> own, std::span<const Launch> others) {
  const auto has_looked = [](const Launch& launch) {
    return launch.setup && launch.setup->idle_settings;
  };
  const auto ours = std::ranges::find_if(own, has_looked),
             theirs = std::ranges::find_if(others, has_looked);
  if (ours == own.end() || theirs == others.end()) return {};
  const Record our_record(*ours, {}), their_record(*theirs, {});
  std::vector<IdleSetting> idle;
  for (const auto& [setting, cause] : *ours->setup->idle_settings) {
    const std::string name = setting.substr(0, setting.find('='));
    const bool is_shared = our_record.entries.contains(name) &&
                           their_record.entries.contains(name) &&
                           our_record.entries.at(name).value == their_record.entries.at(name).value;
    if (!is_shared && !theirs->setup->idle_settings->contains(setting))
      idle.push_back({setting, cause});
  }
  return idle;
}

}  // namespace mpibench::results
