#include <fmt/format.h>

#include <memory>

#include "cli/command.hpp"
#include "scenario/experiment.hpp"
#include "scenario/files.hpp"
#include "scenario/measure_keys.hpp"
#include "support/text.hpp"

namespace mpibench::cli::list_command {
namespace {

using scenario::Experiment;

std::string entry(const std::string& name, const std::string& text, int width = 18) {
  return wrap(fmt::format("  {:<{}} {}", name, width, text), width + 3) + '\n';
}

std::string describe_keys(const std::vector<Parameter>& parameters) {
  std::string text;
  for (const Parameter& key : parameters) {
    const std::string usual = key.preferred != nullptr ? key.preferred : key.fallback;
    text += entry(key.name, key.help + (usual.empty() ? "" : " [" + usual + "]"));
  }
  return text;
}

std::string describe(const Experiment& experiment) {
  std::string text =
      fmt::format("{}: {}\n\nMethods, the baseline first\n", experiment.name, experiment.question);
  for (const scenario::MethodEntry& method : experiment.methods) {
    std::string prefix = method.role == Role::reference ? "(reference) " : "";
    if (method.by_name) prefix += "(by name) ";
    if (method.with_key != nullptr) prefix += fmt::format("(with {}) ", method.with_key);
    text += entry(method.name, prefix + method.summary, 24);
  }
  return text + "\nParameters [default]\n" + describe_keys(experiment.parameters) +
         entry("sizes",
               "payload bytes" + (experiment.sizes.empty() ? "" : " [" + experiment.sizes + "]"));
}

std::string overview() {
  std::string text = "Experiments (`mpibench list NAME` gives methods and parameters)\n";
  std::vector<std::string> standard;
  for (const Experiment* experiment : scenario::all_experiments()) {
    if (experiment->standard) standard.push_back(experiment->name);
    std::vector<std::string> methods;
    for (const scenario::MethodEntry& method : experiment->methods)
      methods.push_back(method.name + (method.by_name || method.with_key != nullptr ? "*" : ""));
    text += entry(experiment->name, experiment->question) + entry("", join(methods, ", "));
  }
  text += "  * runs only if the benchmark sets the key that it needs, or names it in `methods`\n";
  text += "\nKeys for [measure] or any benchmark [default]\n";
  text += describe_keys(scenario::measure_keys());
  text += paragraph("Buffers are reused by default on a device, and in the standard tests: " +
                        join(standard, ", "),
                    2);
  text += "\nShipped scenarios\n";
  for (const auto& shipped : scenario::shipped_scenarios())
    text += entry(shipped.name, shipped.summary);
  return text;
}

Command::Action declare(Flags& flags) {
  const auto name = std::make_shared<std::string>();
  flags.option("experiment", "NAME", *name, "The experiment to describe");
  return [name] {
    const std::string text = name->empty()
                                 ? overview()
                                 : describe(scenario::find_experiment(Value(*name, "experiment")));
    if (speaks()) emit(text);
    return ExitCode::ok;
  };
}

const Command command("list", Job::choose,
                      "Show the experiments, their methods and keys, and the scenarios",
                      "  mpibench list\n  mpibench list scatter", declare);

}  // namespace
}  // namespace mpibench::cli::list_command
