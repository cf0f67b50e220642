#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpibench/definition.hpp"
#include "mpibench/detail/method.hpp"

namespace mpibench {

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
    detail::add_method(
        experiment_,
        {name, summary, traits.role, traits.idiom, traits.by_name, traits.with_key, traits.applies,
         traits.setup, traits.needs, set_up, detail::declare_buffers<Data, Code>,
         detail::unnamed_hook(traits), original_, origin, &typeid(Code), &typeid(Data)});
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
