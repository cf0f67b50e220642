#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpibench/detail/method.hpp"
#include "mpibench/parameter.hpp"

namespace mpibench {

/// A way of writing a communication, in a newcomer's words, and the methods that stand for it.
struct Way {
  std::string words;
  std::vector<std::string> methods;
};

/// One question. Its scenario keys, their checks and its `list` text all follow from this.
struct Definition {
  /// Like the names of methods and keys, it is made of lower-case letters, digits and underscores.
  std::string name;
  std::string question;
  std::vector<Parameter> parameters = {};
  /// The default sizes, as `--set` would take them. If empty, sizes are optional.
  std::string sizes = "{from=8, to=2MiB, factor=4}";
  TeamRequest (*team)(const Value& parameters) = pair_team;
  /// The parameter that fixes the size, if one does. `sizes` beside it is an error.
  const Value* (*sized_by)(const Value& parameters) = [](const Value&) -> const Value* {
    return nullptr;
  };
  /// Whether `sizes` may stand beside it all the same, to ask for so many bytes of copies.
  bool sizes_repeat = false;
  /// Whether it times rooted or collective operations: one at a time, as `sync` says.
  bool collective = false;
  /// What one operation is, in a few words: "half a round trip". Keys may be missing.
  const char* (*timed)(const Value& parameters) = [](const Value&) { return ""; };
  /// Whether it is one of the field's standard tests, which reuse their buffers by default.
  bool standard = false;
  /// The ways that people have in mind when they ask the question. The answer sets each against the
  /// first, before it names any other method.
  std::vector<Way> ways = {};
};

namespace detail {
using MakeWorkload = std::unique_ptr<Workload> (*)(const Context&);
void add_experiment(Definition definition, MakeWorkload make, Origin origin);
void add_method(const std::string& experiment, MethodEntry method);
}  // namespace detail

/// Adds methods to the experiment of one of the workloads in experiments.hpp. At namespace scope:
///
///     const auto added = Extend<Fields>().method<Mine>("mine", "what it does");
template <class Data>
class Extend {
 public:
  Extend() : experiment_(Data::experiment) {}

  template <class Code>
  Extend method(const char* name, const char* summary, Traits<Code> traits = {},
                detail::Origin origin = {__builtin_FILE(), __builtin_LINE()}) const {
    const auto set_up = [traits](Workload& workload) -> std::unique_ptr<detail::Method> {
      return std::make_unique<detail::Inlined<Data, Code>>(static_cast<Data&>(workload), traits);
    };
    detail::add_method(experiment_, {name, summary, traits.role, traits.idiom, traits.by_name,
                                     traits.with_key, traits.applies, traits.setup, traits.needs,
                                     set_up, detail::unnamed_hook(traits), original_, origin,
                                     &typeid(Code), &typeid(Data)});
    return *this;
  }

 protected:
  explicit Extend(std::string declared) : experiment_(std::move(declared)), original_(true) {}

 private:
  std::string experiment_;
  bool original_ = false;
};

/// Declares an experiment on the workload `Data`. Its first method is the baseline.
template <class Data>
class Declare : public Extend<Data> {
 public:
  explicit Declare(const Definition& definition,
                   detail::Origin origin = {__builtin_FILE(), __builtin_LINE()})
      : Extend<Data>(definition.name) {
    const auto make = [](const Context& context) -> std::unique_ptr<Workload> {
      return std::make_unique<Data>(context);
    };
    detail::add_experiment(definition, make, origin);
  }
};

}  // namespace mpibench
