#include "program/recognise/files.hpp"

#include <fmt/format.h>

#include <cmath>

#include "layout/write.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace mpibench::recognise {
namespace {

std::string comment(const std::string& text) {
  std::string lines;
  for (const std::string& line : split(wrap(printable(as_utf8(text)), 0, 98), '\n'))
    lines += "# " + line + '\n';
  return lines;
}

std::string origin(const Benchmark& benchmark) {
  const Question& question = benchmark.question;
  return fmt::format("{}, {} on all ranks{}. The program's method is `{}`.", benchmark.call,
                     plural(benchmark.calls, "time"),
                     question.direction.empty() ? "" : ", " + question.direction,
                     question.methods.front());
}

}  // namespace

std::string benchmark_text(const Benchmark& benchmark) {
  const Question& question = benchmark.question;
  std::vector<std::string> methods;
  std::ranges::transform(question.methods, std::back_inserter(methods), toml_string);
  std::string text =
      fmt::format("[[benchmark]]\nname = {}\nexperiment = \"{}\"\nmethods = [{}]\n",
                  toml_string(benchmark.name), question.experiment, join(methods, ", "));
  for (const std::string& key : question.keys) text += key + '\n';
  text += "buffers = \"written\"\n";
  if (!benchmark.sizes.empty()) text += "sizes = " + layout::inline_list(benchmark.sizes) + '\n';
  return text;
}

std::string scenario_text(const Recognised& recognised) {
  const profile::ProgramProfile& profile = recognised.profile;
  // No time stands here, so that each run of a program gives the same file.
  std::string text = comment(fmt::format(
      "The communication of {} on {}. Each benchmark's first method is the program's own, or the "
      "nearest to it. Edit what you like, but `advise --profile` goes by the names and sizes.",
      profile.program, plural(profile.ranks, "rank")));
  std::int64_t points = 0;
  for (const Benchmark& benchmark : recognised.benchmarks)
    points += std::max<std::int64_t>(std::ssize(benchmark.sizes), 1);
  constexpr std::int64_t all_ms = 20'000;
  text += fmt::format("version = 2\nthread_level = \"{}\"\n\n[measure]\nmax_time = \"{}ms\"\n",
                      profile.thread_level, std::min<std::int64_t>(all_ms / points, 250));
  for (const Benchmark& benchmark : recognised.benchmarks)
    text += '\n' + comment(origin(benchmark)) + comment(benchmark.question.remark) +
            benchmark_text(benchmark);
  return text;
}

std::string spec_text(const Recognised& recognised) {
  const profile::ProgramProfile& profile = recognised.profile;
  std::string text =
      comment(fmt::format("For `mpibench score`: ranks systems by the communication of {}. A "
                          "weight is a share of its MPI time outside "
                          "waiting, in percent. The reference is the host that it was recorded on; "
                          "--reference names another.",
                          profile.program));
  text += fmt::format("version = 1\nreference = {}\n", toml_string(profile.system));
  for (const Benchmark& benchmark : recognised.benchmarks) {
    std::map<std::int64_t, double> weights;
    for (const profile::Pattern& pattern : profile.patterns) {
      for (const profile::SizeClass& point : pattern.points) {
        if (point.benchmark == benchmark.name)
          weights[point.bytes] += 100 * point.busy_seconds / profile.mpi.busy_seconds;
      }
    }
    for (const auto& [bytes, weight] : weights) {
      text +=
          fmt::format("\n[[point]]\nbenchmark = {}\nmethod = \"{}\"\nsize = {}\nweight = {:.3f}\n",
                      toml_string(benchmark.name), benchmark.question.methods.front(), bytes,
                      std::fmax(weight, 0.001));
    }
  }
  return text;
}

}  // namespace mpibench::recognise
