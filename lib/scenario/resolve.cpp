#include "scenario/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/toml/toml.hpp"

namespace mpibench::scenario {
namespace {

using std::int64_t;

/// A default has no line of its own, so an error about it points at its benchmark.
Value default_value(const std::string& text, const std::string& key, const Benchmark& benchmark) {
  return parse_flag_value(text, key, benchmark.table.place().text());
}

/// Collective operations are always timed singly, and only they are synchronised.
bool changes_the_time(const std::string& key, const Experiment& experiment) {
  return key != (experiment.collective ? "timing" : "sync");
}

bool is_default(const MethodEntry& method, const Resolved& resolved) {
  if (method.applies != nullptr && !method.applies(resolved.parameters)) return false;
  const bool on_device = uses_device(resolved.parameters);
  if (on_device && !std::ranges::all_of(spaces_in(resolved.parameters.at("memory").compact()),
                                        [&](Space space) { return method.needs.takes(space); }))
    return false;
  if (method.with_key == nullptr) return !method.by_name;
  if (method.with_key == std::string_view("memory")) return on_device;
  return std::ranges::any_of(resolved.params, [&](const auto& pair) {
    return pair.first.substr(0, pair.first.find('.')) == method.with_key;
  });
}

}  // namespace

Resolver::Resolver(const Benchmark& benchmark) : benchmark_(benchmark) {
  for (const Parameter* parameter : parameters_of(*benchmark.experiment)) {
    Key& key = keys_.emplace_back(Key{parameter});
    if (!parameter->fallback.empty()) {
      key.fallback =
          parameter->canonical(default_value(parameter->fallback, parameter->name, benchmark));
    }
    const Value* written = benchmark.table.find(parameter->name);
    if (written == nullptr) continue;
    for (const std::string& other : parameter->replaces) {
      if (benchmark.table.find(other) != nullptr)
        written->fail(fmt::format("takes the place of '{}'; leave one of them out", other));
    }
    const int64_t count = key.sweep.emplace(*written, parameter->is_list).count();
    if (count > 1 && parameter->column == Parameter::Column::none) {
      written->fail("takes one value, not a sweep");
    }
    combinations_ = std::min(combinations_ * count, max_points + 1);
  }
  const Value* sizes = benchmark.table.find("sizes");
  if (sizes == nullptr && benchmark.experiment->sizes.empty()) return;
  sizes_ = expand_sizes(
      sizes != nullptr ? *sizes : default_value(benchmark.experiment->sizes, "sizes", benchmark));
}

int64_t Resolver::points() const {
  const bool fixed = fixing_size(parameters_at(0)) != nullptr;
  return combinations_ * (fixed || sizes_.empty() ? 1 : std::ssize(sizes_));
}

const Value* Resolver::fixing_size(const Value& parameters) const {
  const bool repeats =
      benchmark_.experiment->sizes_repeat && benchmark_.table.find("sizes") != nullptr;
  return repeats ? nullptr : benchmark_.experiment->sized_by(parameters);
}

Value Resolver::parameters_at(int64_t combination) const {
  Value parameters = benchmark_.table.with(Value::Members{});
  int64_t stride = combinations_;
  for (const Key& key : keys_) {
    if (key.sweep) {
      stride = std::max<int64_t>(stride / key.sweep->count(), 1);
      const Value written = key.sweep->at(combination / stride % key.sweep->count());
      parameters.set(key.parameter->name, key.parameter->canonical(written));
    } else if (key.fallback) {
      parameters.set(key.parameter->name, *key.fallback);
    }
  }
  for (const Key& key : keys_) {
    const Parameter& parameter = *key.parameter;
    if (key.sweep || parameter.preferred == nullptr || !parameter.allows_preferred(parameters))
      continue;
    parameters.set(parameter.name, parameter.canonical(default_value(parameter.preferred,
                                                                     parameter.name, benchmark_)));
  }
  return parameters;
}

Resolved Resolver::at(int64_t combination) const {
  const Experiment& experiment = *benchmark_.experiment;
  Resolved resolved{parameters_at(combination)};
  for (const Key& key : keys_) {
    if (!key.sweep && key.parameter->preferred == nullptr) continue;
    const Value& value = resolved.parameters.at(key.parameter->name);
    if (key.fallback && key.fallback->compact() == value.compact()) continue;
    value.flatten(value.key(), resolved.changed);
    if (key.parameter->column == Parameter::Column::params &&
        changes_the_time(value.key(), experiment)) {
      value.flatten(value.key(), resolved.params);
    }
  }
  const Value* fixed_by = fixing_size(resolved.parameters);
  if (fixed_by == nullptr && !sizes_.empty()) {
    resolved.sizes.assign(sizes_.begin(), sizes_.end());
  } else if (const Value* sizes = benchmark_.table.find("sizes")) {
    sizes->fail(
        fmt::format("'{}' fixes the size already; leave one of them open", fixed_by->key()));
  } else {
    resolved.sizes.emplace_back();
  }
  return resolved;
}

bool takes_sizes(const Benchmark& benchmark) {
  return benchmark.experiment->sizes_repeat ||
         benchmark.experiment->sized_by(Resolver(benchmark).parameters_at(0)) == nullptr;
}

bool names_methods(const Benchmark& benchmark) {
  const Value* listed = benchmark.table.find("methods");
  return listed != nullptr && !listed->is_word("all") && !is_shipped(*listed->place().source);
}

std::vector<ChosenMethod> chosen_methods(const Benchmark& benchmark, const Resolved& resolved) {
  const std::vector<MethodEntry>& entries = benchmark.experiment->methods;
  std::vector<std::string> names;
  std::vector<ChosenMethod> chosen;
  for (const MethodEntry& entry : entries) {
    names.push_back(entry.name);
    if (is_default(entry, resolved)) chosen.push_back({entry.name, &entry});
  }
  const Value* listed = benchmark.table.find("methods");
  if (listed == nullptr || listed->is_word("all")) return chosen;

  chosen.clear();
  for (const Value& item : listed->items()) {
    const MethodEntry& entry = *std::ranges::find(entries, item.choice(names), &MethodEntry::name);
    const auto earlier = std::ranges::count(chosen, &entry, &ChosenMethod::entry);
    chosen.push_back(
        {earlier == 0 ? entry.name : fmt::format("{}#{}", entry.name, earlier + 1), &entry});
    if (chosen.size() > max_methods) listed->fail(fmt::format("has more than {}", max_methods));
  }
  if (chosen.empty()) listed->fail("the list is empty");
  return chosen;
}

}  // namespace mpibench::scenario
