#include <memory>

#include "analysis/advice/advice.hpp"
#include "cli/reporting.hpp"
#include "report/advice.hpp"
#include "report/savings.hpp"

namespace mpibench::cli::advise_command {
namespace {

struct Options {
  std::vector<std::string> paths;
  std::string profile;
  Output output;
  bool details = false;
};

ExitCode advise_program(const Options& options) {
  const profile::ProgramProfile program = profile::read_profile(options.profile);
  const auto sites = find_savings(program, options.profile, read_rows(options.paths));
  options.output.write([&] { return report::page_of(program, sites); },
                       {{"json", [&] { return report::as_json(program, sites); }}});
  return ExitCode::ok;
}

ExitCode advise(const Options& options) {
  const results::Dataset dataset = read_rows(options.paths);
  const analysis::Advice advice = analysis::advise(dataset);
  options.output.write([&] { return report::page_of(advice, options.details); },
                       {{"json", [&] { return report::as_json(advice); }}});
  return ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  declare_results(flags, options->paths);
  flags.option("--profile", "FILE", options->profile,
               "From `record`: say what a change would save that program");
  flags.flag("--details", options->details,
             "Add every range of sizes, set-up costs, jumps and broken guidelines");
  options->output.declare(flags, {"json"});
  return
      [options] { return options->profile.empty() ? advise(*options) : advise_program(*options); };
}

const Command command("advise", Job::choose, "Say which method to use for which sizes",
                      "  mpibench advise results/\n"
                      "  mpibench advise results/ --details\n"
                      "  mpibench advise app.csv --profile app.profile.json\n"
                      "  mpibench advise open-mpi/ mpich/ --format markdown --output advice.md",
                      declare);

}  // namespace
}  // namespace mpibench::cli::advise_command
