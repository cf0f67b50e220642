#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/method.hpp"
#include "scenario/parameter.hpp"

namespace mpibench::scenario {

enum class Role {
  choice,
  /// A choice that an application can make only by laying its data out anew.
  new_layout,
  /// A bound, not a choice. It never wins.
  reference,
};

struct MethodEntry {
  std::string name;
  std::string summary;
  Role role;
  std::unique_ptr<measure::Method> (*set_up)(measure::Workload&);
};

/// One question. Its scenario keys, their checks, its `list` text and its tests all follow from
/// this declaration.
struct Experiment {
  std::string name;
  std::string question;
  std::vector<Parameter> parameters;
  /// The default sizes, as `--set` would take them.
  std::string sizes;
  measure::TeamRequest (*team)(const Value& parameters) = pair_team;
  /// The parameter that fixes the size, if one does. `sizes` beside it is an error.
  const Value* (*sized_by)(const Value& parameters) = [](const Value& values) {
    return values.find("counts");
  };
  /// Whether it times rooted or collective operations: one at a time, as `sync` says.
  bool collective = false;

  // Declare fills these in.
  std::vector<MethodEntry> methods;
  std::unique_ptr<measure::Workload> (*make)(const measure::Context&) = nullptr;
};

/// All experiments, by name.
std::vector<const Experiment*> all_experiments();
const Experiment& find_experiment(const Value& name);
Experiment& add_experiment(Experiment experiment);

/// Declares an experiment on the workload `Data`, at namespace scope. The first method is the
/// baseline. measure::Inlined says what a method is.
template <class Data>
class Declare {
 public:
  explicit Declare(Experiment experiment) : experiment_(&add_experiment(std::move(experiment))) {
    experiment_->make = [](const measure::Context& context) -> std::unique_ptr<measure::Workload> {
      return std::make_unique<Data>(context);
    };
  }

  template <class Code>
  Declare method(const char* name, const char* summary, Role role = Role::choice) {
    experiment_->methods.push_back({name, summary, role, set_up<Code>});
    return *this;
  }

 private:
  template <class Code>
  static std::unique_ptr<measure::Method> set_up(measure::Workload& workload) {
    return std::make_unique<measure::Inlined<Data, Code>>(static_cast<Data&>(workload));
  }

  Experiment* experiment_;
};

}  // namespace mpibench::scenario
