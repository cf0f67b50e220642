#include <algorithm>
#include <memory>

#include "cli/destination.hpp"
#include "show/scenario_code.hpp"
#include "show/source.hpp"
#include "support/text.hpp"

namespace mpibench::cli::show_command {

namespace {

struct Arguments {
  std::vector<std::string> names;
  scenario::Request request;
  std::string method;
  Destination output{Destination::Holds::source_code};
};

/// "datatype/pipelined", or "datatype" for all of its methods.
std::string sources_of(const std::string& name) {
  const size_t slash = name.find('/');
  const Value written(name.substr(0, slash), "experiment");
  const scenario::Experiment& experiment = scenario::find_experiment(written);
  std::vector<std::string> names, texts;
  for (const scenario::MethodEntry& method : experiment.methods) names.push_back(method.name);
  const std::string chosen =
      slash == name.npos ? "" : Value(name.substr(slash + 1), "method").choice(names);
  for (const scenario::MethodEntry& method : experiment.methods) {
    if (chosen.empty() ? method.original : method.name == chosen)
      texts.push_back(show::source_of(experiment, method));
  }
  return join(texts, "\n");
}

std::string text_for(Arguments& given) {
  const bool has_layouts = !given.request.scenarios.empty() || !given.request.experiment.empty();
  if (has_layouts == !given.names.empty() ||
      (!has_layouts && (!given.method.empty() || !given.request.overrides.empty()))) {
    throw InputError("give either EXPERIMENT/METHOD, or --scenario or --experiment with --method");
  }
  for (std::string& name : given.request.scenarios) name = scenario::locate_scenario(name);
  if (has_layouts) return show::code_for(given.request, given.method);
  std::vector<std::string> texts(given.names.size());
  std::ranges::transform(given.names, texts.begin(), sources_of);
  return join(texts, "\n");
}

Command::Action declare(Flags& flags) {
  const auto given = std::make_shared<Arguments>();
  flags.option("METHODS", "", given->names,
               "The methods whose source to print, each as EXPERIMENT/METHOD");
  flags.option("--scenario", "FILE|NAME", given->request.scenarios,
               "Write C code for its layouts; may be repeated");
  flags.option("--experiment", "NAME", given->request.experiment,
               "Write C code for this experiment's layouts, without a file");
  flags.option("--set", "KEY=VALUE", given->request.overrides,
               "Override a key in every benchmark that has it");
  flags.option("--method", "NAME", given->method,
               "The method that the C code is for (default: a datatype and loops)");
  given->output.declare(flags);
  return [given] {
    const std::string text = text_for(*given);
    if (speaks()) given->output.write(text);
    return ExitCode::ok;
  };
}

const Command command("show", Job::choose, "Print a method's source, or C code for your own layout",
                      "  mpibench show datatype/pipelined\n"
                      "  mpibench show --scenario mine.toml --method manual --output pack.c",
                      declare);

}  // namespace

}  // namespace mpibench::cli::show_command
