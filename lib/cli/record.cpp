#include <fmt/format.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "cli/programs.hpp"
#include "program/preload/start.hpp"
#include "program/recognise/files.hpp"
#include "report/diagnosis.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "system/host.hpp"
#include "system/mpi/library.hpp"

namespace mpibench::cli::record_command {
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
    found.profile.started_as = options.command.front();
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
  report::Page diagnosis;
  diagnosis.chapter("What mpibench recorded");
  report::add_diagnosis(program, diagnosis);
  diagnosis.paragraph(report::coverage_sentence(program));
  tell("\n" + diagnosis.terminal());
  if (found.benchmarks.empty())
    throw RunError(program.program +
                   " sent nothing to another rank that a benchmark could reproduce");
  for (const auto& [path, text] : texts_of(options, found)) replace_file(path, text);
  const std::string results = shell_word(options.beside(".csv"));
  tell(fmt::format(
      "Wrote {}, with {}. Next:\n  mpirun -np {} mpibench --scenario {} --output "
      "{}\n  mpibench advise {} --profile {}",
      options.output, plural(std::ssize(found.benchmarks), "benchmark"), program.ranks,
      shell_word(options.output), results, results, shell_word(options.beside(".profile.json"))));
}

/// Receives the recording, or says why there is none. Rank 0's MPI_Finalize waits for that.
void listen(int channel, const Options& options) try {
  const std::string& program = options.command.front();
  std::string bytes;
  std::array<char, 65536> buffer{};
  for (ssize_t count = 0; (count = ::read(channel, buffer.data(), buffer.size())) > 0;)
    bytes.append(buffer.data(), count);
  if (bytes.empty()) throw RunError(program + ' ' + preload::never_heard);
  std::string_view rest = bytes;
  if (rest.starts_with(profile::opened_session)) rest.remove_prefix(1);
  if (rest.empty())
    throw RunError(program + " uses MPI sessions and never calls MPI_Init, which `record` needs");
  if (rest.starts_with(profile::later_rank)) return;
  const size_t start = rest.find_first_not_of(profile::first_rank);
  if (start == rest.npos)
    throw RunError(program + " ended before MPI_Finalize was done: it failed, or was killed");
  if (rest[start] == profile::dismissed) return;
  const profile::Recording recording = profile::decode(rest.substr(start));
  if (!recording.fault.empty()) throw RunError(recording.fault);
  keep(options, recording);
} catch (const std::exception& error) {
  tell(std::string("mpibench: error: nothing was recorded: ") + error.what());
}

ExitCode record(const Options& options) {
  const fs::path recorder = library_for(options.command, "record");
  if (!speaks()) preload::become(options.command, recorder, nullptr);
  check_output(options);
  preload::become(options.command, recorder, [&](int channel) { listen(channel, options); });
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.option("-o,--output", "FILE", options->output,
               "The scenario (default: recorded.toml); the profile and a spec go beside it");
  flags.flag("--force", options->force, "Overwrite existing files");
  flags.after_dashes(options->command);
  flags.are_for_ranks = true;
  return [options] { return record(*options); };
}

const Command command("record", Job::program,
                      "Run the program after --, and write a scenario of its communication",
                      "  mpirun -np 8 mpibench record --output app.toml -- ./app input.dat",
                      declare);

}  // namespace
}  // namespace mpibench::cli::record_command
