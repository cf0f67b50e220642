#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <random>
#include <set>

#include "cli/command.hpp"
#include "results/csv_writer.hpp"
#include "results/import/importer.hpp"
#include "results/reader.hpp"
#include "results/timestamp.hpp"
#include "scenario/catalogue.hpp"
#include "support/files.hpp"
#include "support/peers.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::cli::import_command {
namespace {

using results::import::Remarks;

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

namespace fs = std::filesystem;

struct Log : results::import::Source {
  bool is_in_folder;
};

/// Names each log by its path below the folder that holds them all, which may be private.
void name_logs(std::vector<Log>& logs) {
  for (Log& log : logs) log.name = fs::absolute(log.path).lexically_normal().string();
  if (logs.empty()) return;
  const auto [first, last] = std::ranges::minmax(logs, {}, &Log::name);
  const size_t shared = std::ranges::mismatch(first.name, last.name).in1 - first.name.begin();
  const size_t folder = first.name.rfind('/', shared - 1) + 1;
  for (Log& log : logs) log.name.erase(0, folder);
}

/// A file that is given twice is listed once.
std::vector<Log> logs_in(const std::vector<std::string>& paths, Remarks& remarks) {
  std::vector<Log> logs;
  std::set<fs::path> seen, folders;
  std::error_code ignored;
  for (const std::string& path : paths) {
    const bool is_folder = fs::is_directory(path, ignored);
    if (is_folder) folders.insert(fs::canonical(path, ignored));
    std::vector<std::string> files = is_folder ? results::files_in(path) : std::vector{path};
    std::ranges::sort(files, {}, natural_key);
    for (const std::string& file : files) {
      if (!fs::is_regular_file(file, ignored) || seen.insert(fs::canonical(file, ignored)).second)
        logs.push_back({{file}, is_folder});
    }
  }
  for (const std::string& path : paths) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
      if (entry.is_directory(ignored) && !entry.path().filename().string().starts_with('.') &&
          !folders.contains(fs::canonical(entry, ignored)))
        remarks.add(entry.path().string(), "is a subfolder, and was not searched");
    }
  }
  name_logs(logs);
  return logs;
}

void read_log(const Log& log, results::import::Importer& importer, Remarks& remarks) {
  note_input(log.path);
  std::string bytes = read_file(log.path, largest_log);
  // A job's folder may hold its programs too.
  if (log.is_in_folder && !is_utf8(bytes) && !import_hint(bytes)) {
    std::erase(bytes, '\0');
    const bool is_log = import_hint(bytes) && !bytes.starts_with("\177ELF");
    return is_log ? remarks.add_loss(log.path, "is a log in UTF-16, not UTF-8")
                  : remarks.add(log.path, "is not UTF-8 text, and was left out");
  }
  if (!importer.read(utf8_text(bytes, log.path), log))
    remarks.add(log.path, "holds no output of OSU's or Intel's benchmarks, or of nccl-tests");
}

ExitCode import_results(Options& options) {
  if (trim(options.system).empty()) throw InputError("--system: is empty");
  if (options.ranks > 0 && options.nodes > options.ranks)
    throw InputError("--nodes: there are more nodes than --ranks");
  if (options.pair_nodes > 2) throw InputError("--pair-nodes: two ranks run on 1 or 2 nodes");
  options.tags = results::format_pairs(read_tags(options.tag_texts));
  options.id = fresh_id();
  Remarks remarks;
  results::import::Importer importer(options, scenario::catalogue(), remarks);
  for (const Log& log : logs_in(options.paths, remarks)) read_log(log, importer, remarks);
  importer.finish();
  const std::vector<const results::Row*> rows = importer.rows();
  const auto has_memory = [](const results::Row* row) {
    return !row->params.value("memory").empty();
  };
  if (!options.memory.empty() && options.memory != "host" && std::ranges::none_of(rows, has_memory))
    remarks.add("--memory", "applies to no table, as their titles show that they ran on the host");
  for (const std::string& warning : remarks.warnings()) warn(warning);
  const auto has_failed = [](const results::Row* row) {
    return row->status == results::Status::failed;
  };
  if (std::ranges::all_of(rows, has_failed)) throw InputError("there is nothing to import");

  std::string text = results::csv_header();
  std::set<std::string> launches, tests;
  for (const results::Row* row : rows) {
    text += results::csv_row(*row);
    launches.insert(row->run_id);
    tests.insert(row->benchmark);
  }
  refuse_if_input(options.output);
  OutputFile file(options.output,
                  options.force ? OutputFile::Mode::overwrite : OutputFile::Mode::create);
  file.write(text);
  file.close();
  const int lost = remarks.losses();
  tell(fmt::format("{}: {} of {} in {}{}", options.output, plural(std::ssize(rows), "row"),
                   plural(std::ssize(tests), "test"), plural(std::ssize(launches), "launch"),
                   lost > 0 ? "; " + plural(lost, "table") + " left out" : ""));
  return lost > 0 ? ExitCode::undecided : ExitCode::ok;
}

Command::Action declare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  Options& o = *options;
  flags.option("FILES", "", o.paths,
               "Output of OSU 5 to 7.5, IMB-MPI1 or nccl-tests, job logs, or folders",
               Flags::required);
  flags.option("--system", "NAME", o.system, "The system's name in the results", Flags::required);
  flags.option("--ranks", "N", o.ranks, 1,
               "The job's ranks; needed for OSU's collectives and osu_multi_lat");
  flags.option("--nodes", "N", o.nodes, 1, "The job's nodes");
  flags.option("--pair-nodes", "N", o.pair_nodes, 1,
               "The nodes of the two-rank tests in a larger job's log: 1 or 2");
  flags.option("--mpi-library", "TEXT", o.mpi_library, "Such as 'MPICH 4.2.1'");
  flags.parsed(
      "--date", "TIME", [&o](Flags::Text text) { o.timestamp = results::normal_timestamp(text); },
      "When it ran, for `history`");
  flags.parsed(
      "--memory", "SPACE",
      [&o](Flags::Text text) { o.memory = memory_parameter(true).canonical(Value(text)).text(); },
      "Where the buffers of OSU's GPU tests were: device, device-host...");
  flags.option("--tag", "KEY=VALUE", o.tag_texts, "Record a commit, a driver version or the like");
  flags.option("--suffix", "TEXT", o.suffix, "Add this to each benchmark's name, as in _per_nic");
  flags.option("-o,--output", "FILE", o.output, "The result file", Flags::required);
  flags.flag("--force", o.force, "Overwrite an existing file");
  return [options] { return import_results(*options); };
}

const Command command(
    "import", Job::systems, "Make a result file of OSU's, Intel's or nccl-tests' output",
    "  mpibench import bid-a/*.out --system bid-a --ranks 2 --nodes 2 --output bid-a.csv\n"
    "  mpibench import job/ --system bid-a --ranks 3072 --nodes 32 --pair-nodes 2 -o bid-a.csv",
    declare);

}  // namespace

}  // namespace mpibench::cli::import_command
