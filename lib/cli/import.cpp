#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <random>

#include "cli/command.hpp"
#include "results/csv_writer.hpp"
#include "results/import/importer.hpp"
#include "results/timestamp.hpp"
#include "scenario/catalogue.hpp"
#include "support/files.hpp"
#include "support/peers.hpp"
#include "support/random.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::cli {
namespace {

constexpr std::int64_t largest_log = 256 << 20;

struct Options : results::import::Circumstances {
  std::vector<std::string> paths, tag_texts;
  std::string output;
  bool force = false;
};

/// Launches without a date are ordered by their ids, so these go by the time of the import.
std::string fresh_id() {
  using namespace std::chrono;
  const auto now = time_point_cast<milliseconds>(system_clock::now());
  return fmt::format("import-{:%Y%m%dT%H%M%S}.{:03}Z-{:04x}",
                     fmt::gmtime(system_clock::to_time_t(now)),
                     now.time_since_epoch().count() % 1000, std::random_device()() >> 16);
}

std::vector<results::Row> read_all(const Options& options) {
  namespace fs = std::filesystem;
  results::import::Importer importer(options, scenario::catalogue(), warn);
  std::set<fs::path> seen;
  std::map<std::uint64_t, std::string> first_with_text;
  const auto read = [&](const std::string& file, bool in_folder) {
    note_input(file);
    const std::string bytes = read_file(file, largest_log);
    // A job's folder may hold its programs too.
    if (in_folder && !is_utf8(bytes) && !import_hint(bytes)) {
      warn(file + ": is not UTF-8 text, and was left out; if it is a log, save it as UTF-8");
      return true;
    }
    const std::string_view text = utf8_text(bytes, file);
    std::error_code ignored;
    const bool is_new =
        !fs::is_regular_file(file, ignored) || seen.insert(fs::canonical(file, ignored)).second;
    if (!is_new) return true;
    if (!importer.read(text, file)) return false;
    // Short tables may be alike by chance, so a twin is not left out.
    if (const auto [first, is_first] = first_with_text.try_emplace(stable_hash(text), file);
        !is_first)
      warn(fmt::format(
          "{}: has the same text as {}; remove it if it is a copy, as both count as launches", file,
          first->second));
    return true;
  };
  for (const std::string& path : options.paths) {
    std::error_code ignored;
    std::vector<std::string> files =
        fs::is_directory(path, ignored) ? results::files_in(path) : std::vector{path};
    std::ranges::sort(files, {}, natural_key);
    for (const std::string& file : files) {
      if (!read(file, file != path))
        warn(file + ": holds no output of OSU's or Intel's benchmarks");
    }
  }
  return importer.rows();
}

ExitCode import_results(Options& options) {
  if (trim(options.system).empty()) throw InputError("--system: is empty");
  if (options.ranks > 0 && options.nodes > options.ranks)
    throw InputError("--nodes: there are more nodes than --ranks");
  options.tags = results::format_pairs(read_tags(options.tag_texts));
  options.id = fresh_id();
  const std::vector<results::Row> rows = read_all(options);
  if (rows.empty()) throw InputError("there is nothing to import");

  std::string text = results::csv_header();
  std::set<std::string> launches, tests;
  for (const results::Row& row : rows) {
    text += results::csv_row(row);
    launches.insert(row.run_id);
    tests.insert(row.benchmark);
  }
  refuse_if_input(options.output);
  OutputFile file(options.output,
                  options.force ? OutputFile::Mode::overwrite : OutputFile::Mode::create);
  file.write(text);
  file.close();
  tell(fmt::format("{}: {} of {} in {}", options.output, plural(std::ssize(rows), "row"),
                   plural(std::ssize(tests), "test"), plural(std::ssize(launches), "launch")));
  return ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  Options& o = *options;
  flags.option("FILES", "", o.paths,
               "Output of OSU 5 to 7.5 or IMB-MPI1, job logs that hold it, or folders",
               Flags::required);
  flags.option("--system", "NAME", o.system, "The system's name in the results", Flags::required);
  flags.option("--ranks", "N", o.ranks, 1,
               "The job's ranks; needed for OSU's collectives and osu_multi_lat");
  flags.option("--nodes", "N", o.nodes, 1, "The job's nodes");
  flags.option("--mpi-library", "TEXT", o.mpi_library, "Such as 'MPICH 4.2.1'");
  flags.parsed(
      "--date", "TIME", [&o](Flags::Text text) { o.timestamp = results::normal_timestamp(text); },
      "When it ran, for `history`");
  flags.parsed(
      "--memory", "SPACE",
      [&o](Flags::Text text) { o.memory = memory_parameter(true).canonical(Value(text)).text(); },
      "Where OSU's buffers were, if it doesn't say: device, device-host...");
  flags.option("--tag", "KEY=VALUE", o.tag_texts, "Record a commit, a driver version or the like");
  flags.option("--suffix", "TEXT", o.suffix, "Add this to each benchmark's name, as in _per_nic");
  flags.option("-o,--output", "FILE", o.output, "The result file", Flags::required);
  flags.flag("--force", o.force, "Overwrite an existing file");
  return [options] { return import_results(*options); };
}

const Command command(
    "import", Job::systems, "Make a result file of OSU's or Intel's output",
    "  mpibench import bid-a/*.out --system bid-a --ranks 2 --nodes 2 --output bid-a.csv", declare);

}  // namespace

}  // namespace mpibench::cli
