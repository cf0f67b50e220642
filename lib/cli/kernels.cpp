#include "layout/pack/kernels.hpp"

#include <memory>

#include "cli/command.hpp"
#include "kernels/run.hpp"

namespace mpibench::cli::kernels_command {
namespace {

struct Arguments {
  scenario::Request request;
  std::string instruction_set = layout::instruction_set();
  std::vector<std::string> benchmark_flags;
  bool force = false;
};

Command::Action declare(Flags& flags) {
  const auto given = std::make_shared<Arguments>();
  flags.option("--scenario", "FILE|NAME", given->request.scenarios,
               "Where the layouts come from; may be repeated (default: applications)");
  flags.option("--set", "KEY=VALUE", given->request.overrides,
               "Override a key in every benchmark that has it");
  flags.option("--experiment", "NAME", given->request.experiment,
               "Use `datatype` here to give a layout with --set, without a file");
  flags.choice("--instruction-set", given->instruction_set, layout::instruction_sets(),
               "The instruction set that the tuned kernels use");
  flags.flag("--force", given->force, "Let --benchmark_out replace a file");
  flags.rest(given->benchmark_flags);
  return [given] {
    scenario::Request& request = given->request;
    if (request.scenarios.empty() && request.experiment.empty())
      request.scenarios = {"applications"};
    for (std::string& name : request.scenarios) name = scenario::locate_scenario(name);
    layout::use_instruction_set(given->instruction_set);
    return kernels::run_kernels(request, given->benchmark_flags, given->force);
  };
}

const Command command(
    "kernels", Job::choose, "Time packing alone; takes Google Benchmark's --benchmark_* flags",
    "  mpibench kernels --benchmark_filter=milc\n"
    "  mpibench kernels --scenario a.toml --benchmark_out=kernels.json\n"
    "  mpibench kernels --experiment datatype --set layout.stride=4,16 --set sizes=64KiB",
    declare);

}  // namespace
}  // namespace mpibench::cli::kernels_command
