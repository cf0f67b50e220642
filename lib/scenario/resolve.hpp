#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/params.hpp"
#include "results/row.hpp"
#include "scenario/document.hpp"
#include "scenario/sweep.hpp"

namespace mpibench::scenario {

/// One value for each parameter of a benchmark, whatever the launch.
struct Resolved {
  /// A table of every parameter that has a value, in canonical form.
  Value parameters;
  /// The keys that differ from their fallback, in dotted form: those for `params`, and all of them.
  results::Pairs params;
  results::Pairs changed;
  /// A single absent size where the parameters fix it.
  std::vector<std::optional<std::int64_t>> sizes;
};

/// Expands a benchmark's sweeps.
class Resolver {
 public:
  explicit Resolver(const Benchmark& benchmark);

  /// The combinations of parameter values, and with the sizes, the points. Capped as in Sweep.
  std::int64_t combinations() const { return combinations_; }
  std::int64_t points() const;

  Value parameters_at(std::int64_t combination) const;
  Resolved at(std::int64_t combination) const;

 private:
  const Value* fixing_size(const Value& parameters) const;

  struct Key {
    const Parameter* parameter;
    std::optional<Value> fallback;
    std::optional<Sweep> sweep;
  };

  const Benchmark& benchmark_;
  std::vector<Key> keys_;
  std::vector<std::int64_t> sizes_;
  std::int64_t combinations_ = 1;
};

/// Whether the benchmark's parameters leave its size open.
bool takes_sizes(const Benchmark& benchmark);

struct ChosenMethod {
  /// `packed`, or `packed#2` for a second listing.
  std::string name;
  const MethodEntry* entry;

  bool operator==(const ChosenMethod&) const = default;
};

constexpr int max_methods = 64;

/// Whether the user chose its methods. False for the defaults, and for a shipped scenario.
bool names_methods(const Benchmark& benchmark);
std::vector<ChosenMethod> chosen_methods(const Benchmark& benchmark, const Resolved& resolved);

}  // namespace mpibench::scenario
