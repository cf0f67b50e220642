#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "mpi/session.hpp"
#include "mpibench/mpi.hpp"
#include "profile/program.hpp"
#include "recognise/files.hpp"
#include "report/savings.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "system/host.hpp"

namespace mpibench::cli {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::string output = "recorded.toml";
  bool force = false;
  std::vector<std::string> command;

  std::string beside(const std::string& ending) const {
    return fs::path(output).replace_extension().string() + ending;
  }
};

void check_output(const Options& options) {
  if (fs::path(options.output).extension() != ".toml")
    throw InputError("--output: '" + options.output + "' has to end in .toml");
  for (const std::string& word : options.command) note_input(word);
  for (const std::string& path :
       {options.output, options.beside(".profile.json"), options.beside(".spec.toml")}) {
    refuse_if_input(path);
    if (fs::is_directory(path)) throw InputError(path + ": is a folder");
    if (fs::exists(path) && !options.force)
      throw InputError(path + ": exists; --force overwrites it");
  }
  const std::string trial = fmt::format("{}.{}", options.output, ::getpid());
  OutputFile(trial, OutputFile::Mode::create).close();
  fs::remove(trial);
}

void keep(const Options& options, const profile::Recording& recording) {
  const fs::path output = options.output;
  recognise::Recognised found = recognise::recognise(recording, output.stem());
  profile::Profile& program = found.profile;

  program.system = system::host_name();
  program.mpi_library = mpi::library_name();
  for (const std::string& sentence : report::sentences(program))
    tell(wrap("mpibench: " + sentence, 2));
  if (found.benchmarks.empty())
    throw RunError(program.program +
                   " sent nothing to another rank that a benchmark could stand for");
  // The scenario comes last, so that none is left without its files.
  for (const auto& [name, text] : found.files) replace_file(output.parent_path() / name, text);
  replace_file(options.beside(".profile.json"), as_json(program));
  replace_file(options.beside(".spec.toml"), spec_text(found));
  replace_file(output, scenario_text(found));
  const std::string results = shell_word(options.beside(".csv"));
  tell(fmt::format(
      "mpibench: wrote {}, with {}. Next:\n  mpirun -np {} mpibench --scenario {} --output "
      "{}\n  mpibench advise {} --profile {}",
      options.output, plural(std::ssize(found.benchmarks), "benchmark"), program.ranks,
      shell_word(options.output), results, results, shell_word(options.beside(".profile.json"))));
}

ExitCode record(const Options& options) {
  if (options.command.empty())
    throw InputError("name the program after --, as in `mpibench record -- ./app input.dat`");
  const fs::path recorder = installed(MPIBENCH_RECORDER_FROM_BIN, MPIBENCH_RECORDER_FROM_LIB);
  if (!fs::exists(recorder))
    throw InputError(recorder.string() + ": is missing from this installation");
  Dl_info library{};
  ::dladdr(mpi::find_call("PMPI_Initialized"), &library);
  profile::check_program(options.command.front(),
                         library.dli_fname != nullptr ? library.dli_fname : "");
  if (speaks()) check_output(options);
  profile::become(options.command, recorder, speaks(),
                  [&](const profile::Recording& recording) { keep(options, recording); });
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("-o,--output", "FILE", options->output,
               "The scenario (default: recorded.toml); the profile and a spec go beside it");
  flags.flag("--force", options->force, "Overwrite existing files");
  flags.after_dashes(options->command);
  return [options] { return record(*options); };
}

const Command command("record",
                      "Run the program after --, and write a scenario of its communication",
                      "  mpirun -np 8 mpibench record --output app.toml -- ./app input.dat",
                      declare);

}  // namespace
}  // namespace mpibench::cli
