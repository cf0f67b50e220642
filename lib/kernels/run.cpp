#include "kernels/run.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "kernels/operations.hpp"
#include "layout/pack/kernels.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "system/mpi/launcher.hpp"
#include "system/mpi/library.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::kernels {
namespace {

/// Google Benchmark ends the process over these, with exit codes that mean something else here.
void check_flag(const std::string& flag, bool force) {
  const size_t equals = flag.find('=');
  if (equals == std::string::npos) return;
  const Value value(flag.substr(equals + 1), flag.substr(0, equals));
  const auto one_of = [&](const std::vector<std::string>& names) {
    if (value.choice(names) != value.text()) value.fail("must be in lower case");
  };
  if (value.key() == "--benchmark_format" || value.key() == "--benchmark_out_format") {
    one_of({"console", "json", "csv"});
  } else if (value.key() == "--benchmark_time_unit") {
    one_of({"ns", "us", "ms", "s"});
  } else if (value.key() == "--benchmark_out" && !value.text().empty()) {
    refuse_if_input(value.text());
    if (!force && has_content(value.text()))
      throw FileExists(value.text() + ": exists already; --force overwrites it");
    OutputFile(value.text(), OutputFile::Mode::append).close();
  }
}

/// Passes the flags to Google Benchmark, which keeps a pointer into `flags`.
void hand_over(std::vector<std::string>& flags, bool force) {
  for (const std::string& flag : flags) check_flag(flag, force);
  flags.insert(flags.begin(), {"mpibench", "--benchmark_min_time=" MPIBENCH_KERNEL_MIN_TIME});
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1) {
    throw InputError(
        fmt::format("'{}' is no flag of mpibench kernels or of Google Benchmark, or "
                    "its value is wrong; see --help",
                    printable(arguments[1])));
  }
}

}  // namespace

ExitCode run_kernels(const scenario::Request& request, std::vector<std::string> flags, bool force) {
  if (mpi::size_from_launcher().value_or(1) > 1) {
    throw InputError("kernels times one process; start it without a launcher");
  }
  const std::vector<Case> cases = read_cases(request);
  hand_over(flags, force);
  const mpi::Session session("single");
  Bench bench(cases);
  for (const Case& one : cases) register_operations(one, bench);
  benchmark::AddCustomContext("mpi_library", mpi::library_name());
  benchmark::AddCustomContext("instruction_set", layout::instruction_set());
  const size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (matched == 0) {
    throw InputError(fmt::format("--benchmark_filter matches no name, such as '{}/tuned_pack'",
                                 cases.front().name));
  }
  return bench.found_wrong_data ? ExitCode::wrong_data : ExitCode::ok;
}

}  // namespace mpibench::kernels
