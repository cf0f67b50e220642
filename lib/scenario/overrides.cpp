#include "scenario/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "scenario/experiment.hpp"
#include "scenario/resolve.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/toml/toml.hpp"

namespace mpibench::scenario {
namespace {

using Path = std::span<const std::string>;

struct Override {
  std::string key;
  std::vector<std::string> path;
  Value value;
};

Override parse_override(const std::string& text, Files& files) {
  const size_t equals = text.find('=');
  std::string key = lower(trim(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw InputError(fmt::format("--set: expected KEY=VALUE, not '{}'", printable(text)));
  }
  std::ranges::replace(key, '-', '_');
  const auto path = split(key, '.');
  if (std::ssize(path) > max_toml_depth) throw InputError("--set: the key is nested too deeply");
  const Value value = parse_flag_value(text.substr(equals + 1), path.back(), "--set");
  return {key, path, with_files_read(value, "", files)};
}

/// Sets a key at any depth, in each table of a sweep. Unless it may `add` keys, it needs the key.
bool set_at(Value& table, Path path, const Value& value, bool add) {
  if (table.is_list()) {
    Value::List items = table.items();
    bool found = false;
    for (Value& item : items) found = set_at(item, path, value, add) || found;
    table = table.with(std::move(items));
    return found;
  }
  if (add && !table.is_table()) table = value.with(Value::Members{});
  const Value* member = table.is_table() ? table.find(path[0]) : nullptr;
  if (member == nullptr && !add) return false;
  Value changed = path.size() > 1 && member != nullptr ? *member : value;
  if (path.size() > 1 && member == nullptr) changed = value.with(Value::Members{});
  if (path.size() > 1 && !set_at(changed, path.subspan(1), value, add)) return false;
  table.set(path[0], std::move(changed));
  return true;
}

void add_dotted_keys(const Value& value, std::set<std::string>& keys) {
  std::map<std::string, std::string> flat;
  for (const Value& item : value.items()) item.flatten(value.key(), flat);
  for (const auto& entry : flat) keys.insert(entry.first);
}

/// Overrides one benchmark's keys.
class Target {
 public:
  Target(Benchmark& benchmark, const std::vector<Override>& all)
      : benchmark_(benchmark), written_(benchmark.table), all_(all) {}

  bool apply(const Override& change) {
    Value& table = benchmark_.table;
    const std::string& top = change.path.front();
    if (!keys().contains(top) || (top == "sizes" && !takes_sizes(benchmark_))) return false;
    if (ignores(top)) return false;
    const bool from_default = written_.find(top) == nullptr;
    if (change.path.size() > 1 && table.find(top) == nullptr && !replaces_whole(top)) {
      if (const auto fallback = default_of(top)) table.set(top, *fallback);
    }
    return set_at(table, change.path, change.value, from_default || change.path.size() == 1);
  }

  /// Whether the key is written, or has a default.
  bool has_value(const std::string& key) const {
    return written_.find(key) != nullptr || default_of(key);
  }

  bool ignores(const std::string& key) const {
    const Value* listed = written_.find("ignore_set");
    return listed != nullptr &&
           std::ranges::any_of(listed->items(), [&](const Value& it) { return it.is_word(key); });
  }

  std::set<std::string> keys() const {
    std::set<std::string> names{"methods", "sizes"};
    for (const Parameter* parameter : parameters_of(*benchmark_.experiment)) {
      names.insert(parameter->name);
      if (const Value* value = written_.find(parameter->name)) add_dotted_keys(*value, names);
    }
    return names;
  }

 private:
  /// A new `layout.kind` starts a layout afresh, as when `params` is pasted into --set flags.
  bool replaces_whole(const std::string& top) const {
    return std::ranges::count(all_, top + ".kind", &Override::key) > 0;
  }

  std::optional<Value> default_of(const std::string& top) const {
    std::string text = top == "sizes" ? benchmark_.experiment->sizes : "";
    for (const Parameter& parameter : benchmark_.experiment->parameters) {
      if (parameter.name == top) text = parameter.fallback;
    }
    if (text.empty()) return std::nullopt;
    return parse_flag_value(text, top, "--set");
  }

  Benchmark& benchmark_;
  const Value written_;
  const std::vector<Override>& all_;
};

}  // namespace

void apply_overrides(const std::vector<std::string>& overrides, std::vector<Document>& documents,
                     Files& files) {
  std::vector<Override> changes;
  changes.reserve(overrides.size());
  for (const std::string& text : overrides) changes.push_back(parse_override(text, files));
  // Last, since the other keys decide whether a benchmark takes sizes.
  std::stable_partition(changes.begin(), changes.end(),
                        [](const Override& it) { return it.path[0] != "sizes"; });

  std::vector<Target> targets;
  for (Document& document : documents) {
    for (Benchmark& benchmark : document.benchmarks) targets.emplace_back(benchmark, changes);
  }
  for (const Override& change : changes) {
    std::set<std::string> known;
    bool applied = false;
    const std::string& top = change.path.front();
    // A dotted key changes tables. It starts one only where there is none to change.
    const bool changes_tables =
        change.path.size() > 1 &&
        std::ranges::any_of(targets, [&](const Target& it) { return it.has_value(top); });
    for (Target& target : targets) {
      if (changes_tables && !target.has_value(top)) continue;
      applied = target.apply(change) || applied;
      known.merge(target.keys());
    }
    if (applied) continue;
    if (std::ranges::any_of(targets, [&](const Target& it) { return it.ignores(top); }))
      change.value.fail("every benchmark that has this key lists it in `ignore_set`");
    if (change.key == "sizes") change.value.fail("every benchmark here has a fixed size");
    throw InputError("--set: no benchmark has it: " +
                     unknown_name("key", change.key, {known.begin(), known.end()}) +
                     (known.contains(top) ? "" : owners_of_key(top)));
  }
}

}  // namespace mpibench::scenario
