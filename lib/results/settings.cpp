#include "results/settings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "support/text.hpp"

namespace mpibench::results {
namespace {

/// These describe the host, and tune nothing.
constexpr std::array host_facts{"binding", "compiler", "cpu", "kernel", "device", "device_driver"};

/// What is recorded of a launch, by name. A name that is absent has its default, if `sources` says
/// that it would have been recorded.
struct Record {
  enum Source { columns, environment, library };

  explicit Record(const Launch& launch) {
    if (const std::string& level = launch.settings.at("thread_level"); !level.empty())
      values["thread_level"] = {level, columns};
    const std::string& tool = launch.settings.at("tool");
    values["tool"] = {tool.empty() ? "mpibench" : tool, columns};
    for (const auto& [name, value] : launch.mpi_settings.value_or(Pairs()))
      values[name] = {value, library};
    for (const auto& [name, value] : launch.recorded.value_or(Pairs())) {
      // MPICH's launcher passes the host's name as if it were a setting.
      if (name.ends_with("_HOSTNAME")) continue;
      values[name.starts_with("OMPI_MCA_") ? name.substr(9) : name] = {value, environment};
    }
    sources = {false, launch.recorded.has_value(), launch.mpi_settings.has_value()};
  }

  std::strong_ordering operator<=>(const Record&) const = default;

  std::map<std::string, std::pair<std::string, Source>> values;
  std::array<bool, 3> sources{};
};

Variations variations_of(const std::vector<const Record*>& records) {
  Variations found;
  std::set<std::pair<std::string, Record::Source>> names;
  for (const Record* record : records) {
    for (const auto& [name, value] : record->values) {
      found[name].insert(value.first);
      names.emplace(name, value.second);
    }
  }
  for (const auto& [name, source] : names) {
    for (const Record* record : records) {
      if (record->sources[source] && !record->values.contains(name)) found[name].insert("default");
    }
  }
  std::erase_if(found, [](const auto& variation) { return variation.second.size() < 2; });
  return found;
}

/// Launches of one system and library that record the same.
using Kind = std::pair<SiteKey, Record>;

/// Each set of kinds that measured one point.
std::set<std::set<const Kind*>> meetings(const std::vector<const Kind*>& kind_of,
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
    const auto found = record.values.find(name);
    if (found != record.values.end()) parts.push_back(name + '=' + found->second.first);
  }
  const bool only_columns = names.size() == names.count("thread_level") + names.count("tool");
  if (!names.empty() && !only_columns && !record.sources[Record::environment])
    parts.emplace_back("no manifest");
  return parts.empty() && !names.empty() ? "default settings" : join(parts, " ");
}

}  // namespace

void tell_settings_apart(std::vector<Launch>& launches, const std::vector<Track>& tracks) {
  std::set<Kind> kinds;
  std::vector<const Kind*> kind_of;
  kind_of.reserve(launches.size());
  for (Launch& launch : launches) {
    Record record(launch);
    for (const char* fact : host_facts) record.values.erase(fact);
    kind_of.push_back(&*kinds.emplace(launch.site(), std::move(record)).first);
  }
  std::map<SiteKey, std::set<std::string>> telling;
  for (const std::set<const Kind*>& met : meetings(kind_of, tracks)) {
    std::map<SiteKey, std::vector<const Record*>> by_site;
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
  std::set<Record> distinct;
  std::vector<const Record*> records;
  for (const std::uint32_t launch : some) {
    if (const auto [record, added] = distinct.emplace(launches[launch]); added)
      records.push_back(&*record);
  }
  return variations_of(records);
}

}  // namespace mpibench::results
