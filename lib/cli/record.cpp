#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "mpibench/mpi.hpp"
#include "program/profile/program.hpp"
#include "program/recognise/files.hpp"
#include "report/savings.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "system/host.hpp"
#include "system/mpi/session.hpp"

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

/// What a recording leaves, by path. The scenario comes last, so that none is left without its
/// files.
using Texts = std::vector<std::pair<fs::path, std::string>>;

Texts texts_of(const Options& options, const recognise::Recognised& found) {
  Texts texts;
  for (const auto& [name, text] : found.files)
    texts.emplace_back(fs::path(options.output).parent_path() / name, text);
  texts.emplace_back(options.beside(".profile.json"), as_json(found.profile));
  texts.emplace_back(options.beside(".spec.toml"), spec_text(found));
  texts.emplace_back(options.output, scenario_text(found));
  return texts;
}

/// Files may have appeared while the program ran. Neither they nor the recording must be lost, so
/// it moves on to a name that is free.
recognise::Recognised under_free_name(Options& options, const profile::Recording& recording) {
  const std::string stem = options.beside("");
  for (int next = 2;; ++next) {
    recognise::Recognised found = recognise::recognise(recording, fs::path(options.output).stem());
    found.profile.system = system::system_name();
    found.profile.mpi_library = mpi::library_name();
    if (options.force || found.benchmarks.empty()) return found;
    const Texts texts = texts_of(options, found);
    const auto taken =
        std::ranges::find_if(texts, [](const auto& it) { return fs::exists(it.first); });
    if (taken == texts.end()) return found;
    warn(taken->first.string() + ": appeared while the program ran, and is left as it is");
    options.output = fmt::format("{}-{}.toml", stem, next);
  }
}

void keep(Options options, const profile::Recording& recording) {
  const recognise::Recognised found = under_free_name(options, recording);
  const profile::ProgramProfile& program = found.profile;
  for (const std::string& sentence : report::sentences(program))
    tell(wrap("mpibench: " + sentence, 2));
  if (found.benchmarks.empty())
    throw RunError(program.program +
                   " sent nothing to another rank that a benchmark could reproduce");
  for (const auto& [path, text] : texts_of(options, found)) replace_file(path, text);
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

const Command command("record", Job::program,
                      "Run the program after --, and write a scenario of its communication",
                      "  mpirun -np 8 mpibench record --output app.toml -- ./app input.dat",
                      declare);

}  // namespace
}  // namespace mpibench::cli
