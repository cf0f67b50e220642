#include "program/recognise/recognise.hpp"

#include <fmt/format.h>

#include <set>

#include "program/recognise/files.hpp"
#include "program/recognise/sites.hpp"
#include "scenario/plan.hpp"
#include "support/text.hpp"
#include "system/mpi/session.hpp"

namespace mpibench::recognise {
namespace {

using profile::Time;

constexpr double notable_share = 0.01, wanted_cover = 0.99;
/// The limit on points, which only the patterns with a notable share of the time may exceed.
constexpr size_t most_points = 120;

struct Candidate {
  Question question;
  profile::SizeClass point;
  bool is_chosen = false;
};

struct Group {
  profile::Pattern pattern;
  std::vector<Candidate> candidates;
  Time time;
};

class Recogniser {
 public:
  Recogniser(const profile::Recording& recording, const std::string& stem)
      : recording_(recording), shapes_(recording, stem) {}

  Recognised run() && {
    profile::ProgramProfile& profile = made_.profile;
    profile.program = printable(recording_.program.substr(recording_.program.rfind('/') + 1));
    profile.ranks = recording_.ranks;
    profile.seconds = recording_.seconds / recording_.ranks;
    profile.thread_level = mpi::thread_level_name(recording_.thread_level);
    profile.threads = recording_.threads;
    double in_mpi = 0;
    for (const profile::CallTotal& total : recording_.calls) in_mpi += total.seconds;
    if (in_mpi > recording_.seconds) scale_ = recording_.seconds / in_mpi;
    group_entries();
    choose();
    for (Group& group : groups_) add_pattern(group);
    for (const auto& [key, calls] : others_) profile.not_understood.push_back(calls);
    for (const profile::CallTotal& total : recording_.calls) {
      if (total.count > 0)
        profile.calls.push_back(
            {{scale_ * total.seconds / recording_.ranks}, total.call, total.count});
    }
    for (auto* list : {&profile.calls, &profile.not_understood})
      std::ranges::stable_sort(*list, std::greater(), &profile::Calls::seconds);
    return std::move(made_);
  }

 private:
  double share(const Time& time) const {
    const Time& all = made_.profile.mpi;
    return std::max(time.seconds / std::max(all.seconds, 1e-12),
                    time.busy_seconds / std::max(all.busy_seconds, 1e-12));
  }

  void not_understood(const std::string& call, const profile::SizeClass& point,
                      const std::string& cause) {
    if (point.seconds == 0) return;
    profile::Calls& calls =
        others_.try_emplace({call, cause}, profile::Calls{{}, call, 0, cause}).first->second;
    calls.add(point);
    calls.count += point.calls;
  }

  void group_entries() {
    const std::map<Site, std::string> names = name_sites(recording_);
    // By name, which joins the copies of a call that was inlined or unrolled.
    std::map<std::array<std::string, 4>, Group> groups;
    for (const Joined& entry : join_ends(recording_)) {
      const std::string& call = recording_.calls.at(entry.key.call).call;
      profile::SizeClass point;
      point.add(entry.time, scale_ / recording_.ranks);
      point.bytes = entry.tally.mean_bytes();
      point.calls = entry.tally.starting.count;
      made_.profile.mpi.add(point);
      try {
        const Question question = question_for(entry, call, recording_.ranks, shapes_);
        const std::string& name = names.at({entry.key.module, entry.key.address});
        Group& group = groups[{name, call, question.experiment, question.methods.front()}];
        group.pattern = {name, call, question.experiment, question.methods.front()};
        point.operations =
            scale_ * std::max(question.operations / recording_.ranks, entry.tally.busiest.count);
        point.longest_seconds = std::max(point.seconds, scale_ * entry.tally.busiest.seconds);
        group.candidates.push_back({question, point});
        group.time.add(point);
      } catch (const InputError& cause) {
        not_understood(call, point, cause.what());
      }
    }
    for (auto& [key, group] : groups) groups_.push_back(std::move(group));
    std::ranges::stable_sort(groups_, std::greater(),
                             [](const Group& group) { return group.time.seconds; });
  }

  /// Plans the point as a run would. One that no run would take is not understood after all.
  bool take(const Group& group, Candidate& candidate) {
    const Question& question = candidate.question;
    Benchmark alone{"it", question};
    if (question.size) alone.sizes = {*question.size};
    files_.texts.insert(shapes_.files().begin(), shapes_.files().end());
    files_.texts["recorded"] = benchmark_text(alone);
    try {
      const scenario::Plan plan =
          scenario::make_plan({.scenarios = {"recorded"}},
                              {system::Machine::even(std::max(recording_.ranks, 2), 1)}, files_);
      const scenario::PlannedSeries& series = plan.series.at(0);
      if (const auto& reason = series.points.at(0).skipped) throw InputError(*reason);
      candidate.point.params = series.params.text();
      candidate.point.ranks = series.ranks;
      candidate.point.bytes = series.points[0].bytes;
    } catch (const InputError& cause) {
      not_understood(group.pattern.call, candidate.point, cause.what());
      candidate.point.calls = 0;
      return false;
    }
    made_.profile.covered.add(candidate.point);
    return candidate.is_chosen = true;
  }

  void choose() {
    std::vector<std::pair<Group*, Candidate*>> all;
    Time understood;
    for (Group& group : groups_) {
      for (Candidate& candidate : group.candidates) all.emplace_back(&group, &candidate);
      understood.add(group.time);
    }
    std::ranges::stable_sort(all, std::greater(),
                             [&](const auto& one) { return share(one.second->point); });
    const Time& covered = made_.profile.covered;
    std::set<const Group*> present;
    size_t count = 0;
    for (const auto& [group, candidate] : all) {
      const bool is_due = share(candidate->point) >= notable_share ||
                          (share(group->time) >= notable_share && !present.contains(group));
      const bool falls_short = covered.seconds < wanted_cover * understood.seconds ||
                               covered.busy_seconds < wanted_cover * understood.busy_seconds;
      if (!is_due && !(falls_short && count < most_points)) continue;
      if (!take(*group, *candidate)) continue;
      present.insert(group);
      ++count;
    }
  }

  Benchmark& benchmark_for(const Question& question, const std::string& site) {
    const size_t pattern = made_.profile.patterns.size();
    for (Benchmark& known : made_.benchmarks) {
      if (known.pattern == pattern && known.question.keys == question.keys) return known;
    }
    for (const auto& [name, text] : shapes_.files()) {
      const auto has_it = [word = toml_string(name)](const std::string& key) {
        return key.find(word) != std::string::npos;
      };
      if (std::ranges::any_of(question.keys, has_it)) made_.files[name] = text;
    }
    const int number = ++names_[site];
    return made_.benchmarks.emplace_back(
        Benchmark{number == 1 ? site : fmt::format("{} #{}", site, number), question, {}, pattern});
  }

  void add_pattern(Group& group) {
    std::ranges::stable_sort(group.candidates, {},
                             [](const Candidate& one) { return one.point.bytes; });
    std::string first;
    for (auto& [question, point, is_chosen] : group.candidates) {
      if (is_chosen) {
        Benchmark& benchmark = benchmark_for(question, group.pattern.name);
        if (question.size && std::ranges::count(benchmark.sizes, *question.size) == 0)
          benchmark.sizes.push_back(*question.size);
        point.benchmark = benchmark.name;
        if (first.empty()) first = benchmark.name;
      }
      if (point.calls > 0) group.pattern.points.push_back(point);
    }
    if (!first.empty()) group.pattern.name = first;
    if (!group.pattern.points.empty()) made_.profile.patterns.push_back(std::move(group.pattern));
  }

  const profile::Recording& recording_;
  Shapes shapes_;
  /// Below 1 where threads were in MPI side by side, and their times add up to more than the run's.
  double scale_ = 1;
  scenario::Files files_;
  std::vector<Group> groups_;
  std::map<std::pair<std::string, std::string>, profile::Calls> others_;
  std::map<std::string, int> names_;
  Recognised made_;
};

}  // namespace

Recognised recognise(const profile::Recording& recording, const std::string& stem) {
  return Recogniser(recording, stem).run();
}

}  // namespace mpibench::recognise
