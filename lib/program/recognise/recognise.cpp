#include "program/recognise/recognise.hpp"

#include <fmt/format.h>

#include <set>

#include "program/recognise/diagnosis.hpp"
#include "program/recognise/files.hpp"
#include "program/recognise/reductions.hpp"
#include "scenario/plan.hpp"
#include "support/text.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::recognise {
namespace {

// Points are chosen by their calls and bytes, and not by their times, which differ in each run.
constexpr double wanted_cover = 0.999, notable_share = 0.01;
constexpr size_t most_points = 120;

/// A rough guess at the seconds of so many messages and bytes.
double guessed_cost(double messages, double bytes, bool has_gaps) {
  return 1e-6 * messages + (has_gaps ? 1e-9 : 2e-10) * bytes;
}

struct Candidate {
  profile::Pattern pattern;
  Question question;
  profile::SizeClass point;
  double cost = 0;
};

class Recogniser {
 public:
  Recogniser(const profile::Recording& recording, const std::string& stem)
      : recording_(recording), shapes_(recording, stem) {}

  Recognised run() && {
    profile::ProgramProfile& profile = made_.profile;
    profile.program = printable(recording_.program.substr(recording_.program.rfind('/') + 1));
    profile.ranks = ranks_;
    profile.thread_level = mpi::thread_level_name(recording_.thread_level);
    profile.threads = recording_.threads;
    double all = 0, in_mpi = 0;
    for (const profile::RankTime& rank : recording_.ranks) {
      profile.seconds = std::max(profile.seconds, rank.seconds);
      all += rank.seconds;
      in_mpi += rank.mpi_seconds;
    }
    if (in_mpi > all) scale_ = all / in_mpi;

    const Exchanges exchanges = match_exchanges(recording_);
    for (const WholeExchange& whole : exchanges.wholes) add_candidate(whole);
    std::vector<Joined> entries;
    for (const auto& [key, tally] : recording_.tallies) {
      if (!exchanges.openings.contains(key.opening))
        entries.push_back({key, tally, time_of(key, tally, recording_, exchanges)});
    }
    entries = join_ends(std::move(entries));
    join_reductions(entries);
    for (const Joined& entry : entries) add_candidate(entry);
    choose();
    add_patterns();
    diagnose(recording_, exchanges, names_, scale_ / ranks_, profile);

    for (const auto& [key, calls] : others_) profile.not_understood.push_back(calls);
    for (const profile::CallTotal& total : recording_.calls) {
      if (total.count > 0)
        profile.calls.push_back({{scale_ * total.seconds / ranks_}, total.call, total.count});
    }
    for (auto* list : {&profile.calls, &profile.not_understood})
      std::ranges::stable_sort(*list, std::greater(), &profile::Calls::seconds);
    return std::move(made_);
  }

 private:
  void not_understood(const std::string& call, const profile::SizeClass& point,
                      const std::string& cause) {
    if (point.seconds == 0) return;
    profile::Calls& calls =
        others_.try_emplace({call, cause}, profile::Calls{{}, call, 0, cause}).first->second;
    calls.add(point);
    calls.count += point.calls;
  }

  /// `time` is summed over the ranks.
  profile::SizeClass point_of(const profile::Time& time, std::int64_t calls) {
    profile::SizeClass point;
    point.add(time, scale_ / ranks_);
    point.calls = calls;
    made_.profile.mpi.add(point);
    return point;
  }

  void add_candidate(std::uint64_t site, const std::string& call, const Question& question,
                     profile::SizeClass point, double cost) {
    const SiteName& name = names_.at(site);
    point.is_stand_in = question.is_stand_in;
    candidates_.push_back({{.name = name.name,
                            .call = call,
                            .experiment = question.experiment,
                            .method = question.methods.front(),
                            .place = name.frames.empty() ? name.name : name.frames.front(),
                            .remark = question.advice,
                            .is_start_up = site != 0 && recording_.sites.at(site).calls <=
                                                            profile::most_start_up_calls},
                           question,
                           std::move(point),
                           cost});
  }

  void add_candidate(const Joined& entry) {
    const profile::Tally& tally = entry.tally;
    const std::string& call = recording_.calls.at(entry.key.call).call;
    const bool pickles = entry.key.site != 0 && recording_.sites.at(entry.key.site).pickles;
    profile::SizeClass point = point_of(entry.time, tally.starting.count);
    point.bytes = tally.mean_bytes();
    try {
      const Question question = question_for(entry, call, pickles, ranks_, shapes_);
      const auto count = static_cast<double>(std::max<std::int64_t>(tally.starting.count, 1));
      // The benchmark's operations that a rank has a part in, for each call that the tally counts.
      const double each = question.operations / count / (question.direction == "one way" ? 2 : 1);
      point.operations =
          scale_ * std::max(question.operations / ranks_,
                            question.direction.empty() ? 0 : each * tally.busiest.count);
      // Pickling takes its time outside MPI.
      point.longest_seconds =
          pickles ? made_.profile.seconds : std::max(point.seconds, scale_ * tally.busiest.seconds);
      point.quickest_seconds =
          std::min(tally.starting.least + tally.finishing.least, entry.time.busy_seconds / count) /
          each;
      point.set_ups = std::max(point.operations * static_cast<double>(tally.fresh) / count, 1.0);
      point.delay_seconds = point.operations * tally.delay_seconds / count / each;
      const bool is_run =
          entry.key.kind == profile::Kind::fields || entry.key.kind == profile::Kind::packing;
      add_candidate(entry.key.site, call, question, point,
                    guessed_cost(count * (is_run ? entry.key.number : 1), tally.bytes,
                                 question.experiment == "datatype" ||
                                     entry.key.kind == profile::Kind::blocks));
    } catch (const InputError& cause) {
      not_understood(call, point, cause.what());
    }
  }

  void add_candidate(const WholeExchange& whole) {
    std::int64_t calls = 0;
    for (const profile::Exchange* part : whole.parts) calls += part->time.count;
    profile::SizeClass point = point_of(whole.time, calls);
    point.operations = scale_ * whole.operations;
    point.quickest_seconds = whole.time.busy_seconds / static_cast<double>(calls);
    for (const profile::Exchange* part : whole.parts) {
      point.longest_seconds = std::max(point.longest_seconds, scale_ * part->time.seconds);
      point.quickest_seconds = std::min(point.quickest_seconds, part->time.least);
      point.set_ups = std::max(point.set_ups, static_cast<double>(part->fresh));
      point.delay_seconds = std::max(point.delay_seconds, part->delay_seconds);
    }
    double bytes = 0;
    for (const auto& message : whole.messages) bytes += static_cast<double>(message[2]);
    const profile::Exchange& sender = **std::ranges::max_element(
        whole.parts, {}, [](const profile::Exchange* part) { return !part->sends.empty(); });
    const std::string& call = recording_.calls.at(sender.call).call;
    add_candidate(
        sender.opening, call, question_for(whole, call, shapes_), point,
        whole.operations * guessed_cost(static_cast<double>(whole.messages.size()), bytes, false));
  }

  /// Plans the point as a run would. One that no run would take is not understood after all.
  bool plan(Candidate& candidate) {
    const Question& question = candidate.question;
    Benchmark alone{"it", question};
    if (question.size) alone.sizes = {*question.size};
    files_.texts.insert(shapes_.files().begin(), shapes_.files().end());
    files_.texts["recorded"] = benchmark_text(alone);
    try {
      const scenario::Plan plan = scenario::make_plan(
          {.scenarios = {"recorded"}}, {system::Machine::even(std::max(ranks_, 2), 1)}, files_);
      const scenario::PlannedSeries& series = plan.series.at(0);
      if (const auto& reason = series.points.at(0).skipped) throw InputError(*reason);
      candidate.point.params = series.params.text();
      candidate.point.ranks = series.ranks;
      candidate.point.bytes = series.points[0].bytes;
      return true;
    } catch (const InputError& cause) {
      not_understood(candidate.pattern.call, candidate.point, cause.what());
      candidate.point.calls = 0;
      return false;
    }
  }

  static bool asks_the_same(const Benchmark& benchmark, const Question& question) {
    const Question& own = benchmark.question;
    return std::tie(own.experiment, own.methods, own.keys) ==
           std::tie(question.experiment, question.methods, question.keys);
  }

  /// A benchmark that has the point already, for another site. Null if there is none.
  Benchmark* benchmark_with(const Question& question) {
    const auto found = std::ranges::find_if(made_.benchmarks, [&](const Benchmark& known) {
      return asks_the_same(known, question) &&
             (!question.size || std::ranges::count(known.sizes, *question.size) > 0);
    });
    return found != made_.benchmarks.end() ? &*found : nullptr;
  }

  /// Adds the point to its site's benchmark with the same keys, or to a new one.
  Benchmark& add_point(const Candidate& candidate) {
    const Question& question = candidate.question;
    const std::string& site = candidate.pattern.name;
    auto own = std::ranges::find_if(made_.benchmarks, [&](const Benchmark& known) {
      return known.site == site && asks_the_same(known, question);
    });
    if (own == made_.benchmarks.end()) {
      const auto number = 1 + std::ranges::count(made_.benchmarks, site, &Benchmark::site);
      own = made_.benchmarks.insert(own, {number == 1 ? site : fmt::format("{} #{}", site, number),
                                          question,
                                          {},
                                          site,
                                          candidate.pattern.call});
    }
    if (question.size)
      own->sizes.insert(std::ranges::lower_bound(own->sizes, *question.size), *question.size);
    for (const auto& [name, text] : shapes_.files()) {
      const auto has_it = [word = toml_string(name)](const std::string& key) {
        return key.find(word) != std::string::npos;
      };
      if (std::ranges::any_of(question.keys, has_it)) made_.files[name] = text;
    }
    return *own;
  }

  void choose() {
    std::ranges::stable_sort(candidates_, std::greater(), &Candidate::cost);
    double all = 0, chosen = 0;
    for (const Candidate& candidate : candidates_) all += candidate.cost;
    size_t points = 0;
    for (Candidate& candidate : candidates_) {
      const bool is_due = points < most_points && chosen <= wanted_cover * all &&
                          (!candidate.pattern.is_start_up || candidate.cost >= notable_share * all);
      Benchmark* benchmark = benchmark_with(candidate.question);
      if ((benchmark == nullptr && !is_due) || !plan(candidate)) continue;
      points += benchmark == nullptr ? 1 : 0;
      if (benchmark == nullptr) benchmark = &add_point(candidate);
      benchmark->calls += candidate.point.calls;
      candidate.point.benchmark = benchmark->name;
      chosen += candidate.cost;
      if (!candidate.point.is_stand_in) made_.profile.covered.add(candidate.point);
    }
  }

  /// By name, which joins the copies of a call that was inlined or unrolled.
  void add_patterns() {
    std::map<std::array<std::string, 4>, profile::Pattern> patterns;
    for (const auto& [pattern, question, point, cost] : candidates_) {
      if (point.calls == 0) continue;
      profile::Pattern& own =
          patterns
              .try_emplace({pattern.name, pattern.call, pattern.experiment, pattern.method},
                           pattern)
              .first->second;
      own.is_start_up &= pattern.is_start_up;
      own.points.insert(
          std::ranges::upper_bound(own.points, point.bytes, {}, &profile::SizeClass::bytes), point);
    }
    for (auto& [key, pattern] : patterns) made_.profile.patterns.push_back(std::move(pattern));
    std::ranges::stable_sort(made_.profile.patterns, std::greater(),
                             [](const profile::Pattern& one) { return one.time().seconds; });
  }

  const profile::Recording& recording_;
  const int ranks_ = static_cast<int>(recording_.ranks.size());
  const std::map<std::uint64_t, SiteName> names_ = name_sites(recording_);
  Shapes shapes_;
  /// Below 1 where threads were in MPI side by side, and their times add up to more than the run's.
  double scale_ = 1;
  scenario::Files files_;
  std::vector<Candidate> candidates_;
  std::map<std::pair<std::string, std::string>, profile::Calls> others_;
  Recognised made_;
};

}  // namespace

Recognised recognise(const profile::Recording& recording, const std::string& stem) {
  return Recogniser(recording, stem).run();
}

}  // namespace mpibench::recognise
