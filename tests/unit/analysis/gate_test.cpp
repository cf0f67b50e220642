// compare and history, on seeded launches of a simulated machine.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "analysis/compare/compare.hpp"
#include "analysis/history/history.hpp"
#include "race/schedule.hpp"
#include "support/random.hpp"

namespace mpibench::analysis {
namespace {

using compare::Comparison;
using compare::Doubt;
using compare::Gap;
using compare::Verdict;
using results::Row;
using results::Status;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

/// Changes the rows of a launch, as a regression would.
using Edit = std::function<void(Row&)>;
const Edit no_edit = [](Row&) {};

using Rows = std::vector<Row>;

Comparison compare_rows(const Rows& baseline, const Rows& candidate, const Criteria& criteria) {
  return compare::compare(Dataset(baseline), Dataset(candidate), criteria);
}

history::History history_of(const Rows& rows, const Criteria& criteria) {
  return history::find_history(Dataset(rows), criteria);
}

Edit slow(const std::string& method, double factor) {
  return [=](Row& row) { *row.median_us *= row.method == method ? factor : 1; };
}

/// Times follow the machine's state, which the cache-line probe shows, plus noise of their own.
struct Machine {
  const char* name = "steady";
  /// The share of launches that take twice as long.
  double slow_hump = 0;
  /// Per launch.
  double drift = 0;
  bool probes = true;
  double noise = 0.03;
  double state = 1;
  int clock = 0;
  Random random{1};

  double jitter(double deviation) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    return std::exp(deviation * radius * std::cos(2 * std::numbers::pi * random.uniform()));
  }

  void launch(Rows& timings, const Edit& edit = no_edit) {
    state *= 1 + drift;
    const double now = state * jitter(0.02) * (random.uniform() < slow_hump ? 2 : 1);
    const std::string stamp = fmt::format("{:06}", ++clock);
    for (const char* method : {"a", "b", "c", "d"}) {
      for (const std::int64_t bytes : {8, 64, 512}) {
        Row row{.run_id = stamp, .timestamp = stamp, .method = method, .bytes = bytes};
        row.median_us = static_cast<double>(bytes) * now * jitter(noise);
        if (probes) row.probe_line_ns = 100 * now * jitter(0.01);
        if (probes) row.probe_cpu_ns = jitter(0.01);
        edit(row);
        timings.push_back(row);
      }
    }
  }

  Rows launches(int count, const Edit& edit = no_edit) {
    Rows timings;
    for (int i = 0; i < count; ++i) launch(timings, edit);
    return timings;
  }

  Comparison ab(const Edit& edit = no_edit, int count = 10) {
    Rows baseline, candidate;
    for (const race::Turn turn : race::balanced_order(count, random.next())) {
      if (turn == race::Turn::baseline) launch(baseline);
      if (turn == race::Turn::candidate) launch(candidate, edit);
    }
    return compare_rows(baseline, candidate, {});
  }

  Comparison nightly(const Edit& edit = no_edit, int count = compare::launches_against_one) {
    Rows baseline = launches(count);
    return compare_rows(baseline, launches(1, edit), {});
  }
};

const Machine machines[] = {{},
                            {.name = "no probes", .probes = false},
                            {.name = "two humps", .slow_hump = 0.4},
                            {.name = "a rare hump", .slow_hump = 0.08},
                            {.name = "two humps, no probes", .slow_hump = 0.3, .probes = false},
                            {.name = "drifting", .drift = 0.005},
                            {.name = "drifting, no probes", .drift = 0.005, .probes = false}};

int times_in(int trials, const std::function<bool()>& happens) {
  int count = 0;
  for (int i = 0; i < trials; ++i) count += static_cast<int>(happens());
  return count;
}

bool fails(const Comparison& comparison) { return comparison.exit_code() == ExitCode::gate_failed; }

Edit at_level(const std::string& level, double factor) {
  return [=](Row& row) {
    row.thread_level = level;
    *row.median_us *= factor;
  };
}

TEST(Compare, JudgesNoPointAcrossThreadLevelsUnlessAsked) {
  Machine machine;
  const Rows before = machine.launches(10, at_level("single", 1));
  for (const double factor : {1.0, 1.5}) {
    const Rows after = machine.launches(10, at_level("funneled", factor));
    const Comparison refused = compare_rows(before, after, {});
    EXPECT_EQ(refused.doubt, Doubt::thread_levels);
    EXPECT_EQ(refused.exit_code(), ExitCode::undecided);
    EXPECT_EQ(
        compare::compare(Dataset(before), Dataset(after), {}, compare::ThreadLevels::may_differ)
            .exit_code(),
        factor > 1 ? ExitCode::gate_failed : ExitCode::ok);
  }
}

TEST(Compare, PointsMayHaveThreadLevelsOfTheirOwn) {
  Machine machine;
  const auto side = [&] {
    Rows rows = machine.launches(10, at_level("single", 1));
    for (Row& row : machine.launches(10, at_level("multiple", 1)))
      rows.emplace_back(row).benchmark = "threads";
    return rows;
  };
  const Rows before = side();
  EXPECT_EQ(compare_rows(before, side(), {}).exit_code(), ExitCode::ok);
}

TEST(Compare, BlamesNoCandidateForAnotherProcess) {
  Machine machine;
  const Comparison comparison = machine.ab([](Row& row) {
    *row.median_us *= 3;
    row.warnings = "disturbed";
  });
  EXPECT_EQ(comparison.doubt, Doubt::disturbed);
  EXPECT_EQ(comparison.exit_code(), ExitCode::undecided);
}

TEST(History, StartsANewSeriesAtAnotherThreadLevel) {
  Machine machine;
  Rows timings = machine.launches(15, at_level("funneled", 1.4));
  for (int i = 0; i < 30; ++i) machine.launch(timings, at_level("single", i < 15 ? 1 : 1.3));
  const history::History found = history_of(timings, {});
  EXPECT_THAT(found.restarts, ElementsAre(15));
  EXPECT_EQ(found.searched_points(), 24);
  EXPECT_THAT(found.events, ElementsAre(Field(&history::Event::launch, 30)));
}

TEST(Compare, KeepsFalseAlarmsToTwoPercent) {
  for (Machine machine : machines) {
    EXPECT_LE(times_in(300, [&] { return fails(machine.ab()); }), 10) << machine.name;
  }
}

TEST(Compare, KeepsThemForOneCandidateLaunch) {
  for (Machine machine : machines) {
    if (machine.drift > 0) continue;  // the last launch of a drift is slower
    EXPECT_LE(times_in(300, [&] { return fails(machine.nightly()); }), 10) << machine.name;
  }
}

TEST(Compare, FindsTheSlowMethodAndBlamesNoOther) {
  for (Machine machine : machines) {
    if (machine.slow_hump > 0 && !machine.probes) continue;
    const auto finds_it = [&] {
      std::set<std::string> blamed;
      for (const compare::Finding& point : machine.ab(slow("b", 1.2)).points) {
        if (point.verdict == Verdict::regressed) blamed.insert(point.key.method);
      }
      return blamed == std::set<std::string>{"b"};
    };
    EXPECT_GE(times_in(50, finds_it), 47) << machine.name;
  }
  Machine humped{.slow_hump = 0.4};
  EXPECT_GE(times_in(50, [&] { return fails(humped.nightly(slow("b", 1.3))); }), 47);
}

TEST(Compare, AStrayLaunchNeitherHidesNorFakesAChange) {
  for (Machine machine : {machines[0], machines[1], machines[2], machines[3]}) {
    const auto fails_with_stray = [&](double slowdown) {
      const int stray = machine.clock + 1 + static_cast<int>(machine.random.below(20));
      const auto edit = [&](double factor) -> Edit {
        return
            [&, factor](Row& row) { *row.median_us *= factor * (machine.clock == stray ? 5 : 1); };
      };
      const Rows baseline = machine.launches(10, edit(1));
      return fails(compare_rows(baseline, machine.launches(10, edit(slowdown)), {}));
    };
    EXPECT_GE(times_in(50, [&] { return fails_with_stray(1.2); }), 47) << machine.name;
    EXPECT_LE(times_in(200, [&] { return fails_with_stray(1); }), 7) << machine.name;
  }
}

TEST(Compare, NoSizeOfStrayHidesTwentyPercent) {
  for (Machine machine : {machines[0], machines[1]}) {
    machine.noise = 0.04;
    for (const double factor : {0.5, 0.8, 1.3, 1.5, 1.8, 3.0}) {
      const auto finds_it = [&] {
        const int stray = machine.clock + 1 + static_cast<int>(machine.random.below(20));
        const auto edit = [&](double slowdown) -> Edit {
          return [&, slowdown](Row& row) {
            slow("b", slowdown * (machine.clock == stray ? factor : 1))(row);
          };
        };
        const Rows baseline = machine.launches(10, edit(1));
        return fails(compare_rows(baseline, machine.launches(10, edit(1.2)), {}));
      };
      EXPECT_GE(times_in(10, finds_it), 9) << machine.name << ", " << factor;
    }
  }
}

/// Five launches a night. A night has a speed of its own that no probe shows, and a third of the
/// nights find the machine in a state that triples the times and quintuples the probe.
struct Nights {
  Machine machine;
  int day = 0;

  void add(Rows& rows, const Edit& edit = no_edit) {
    const double speed = machine.jitter(0.015);
    const bool is_far = ++day % 3 == 0;
    for (int i = 0; i < 5; ++i) {
      machine.launch(rows, [&](Row& row) {
        row.timestamp = fmt::format("2026-{:02}-{:02}T02:0{}:00Z", day / 28 + 1, day % 28 + 1, i);
        *row.median_us *= speed * (is_far ? 3 : 1);
        *row.probe_line_ns *= is_far ? 5 : 1;
        edit(row);
      });
    }
  }

  Rows next(int count, const Edit& edit = no_edit) {
    Rows rows;
    for (int i = 0; i < count; ++i) add(rows, edit);
    return rows;
  }
};

TEST(Compare, CountsANightAsOneObservation) {
  Nights nights;
  const auto compare_after = [&](int count, const Edit& edit) {
    nights.day = 0;
    const Rows baseline = nights.next(14);
    return compare_rows(baseline, nights.next(count, edit), {});
  };
  EXPECT_TRUE(compare_after(1, no_edit).goes_by_sessions());
  for (const int count : {1, 3}) {
    EXPECT_GE(
        times_in(50, [&] { return compare_after(count, no_edit).exit_code() == ExitCode::ok; }),
        49);
  }
  EXPECT_GE(times_in(20, [&] { return fails(compare_after(3, slow("b", 1.15))); }), 18);
}

TEST(Compare, SaysWhenSessionsAreTooFewOrMeetANewState) {
  Nights nights;
  const Rows first = nights.next(1);
  EXPECT_TRUE(compare_rows(first, nights.next(1), {}).has_too_few_sessions());
  const Rows baseline = nights.next(14);
  const Edit move_away = [](Row& row) { *row.median_us *= 100, *row.probe_line_ns *= 100; };
  EXPECT_EQ(compare_rows(baseline, nights.next(3, move_away), {}).doubt, Doubt::machine_changed);
}

TEST(Compare, PeersSharpenTheTestButAreNotBlamedForEachOther) {
  // The probes miss a state that all methods of a launch share.
  Machine machine{.noise = 0.01};
  const auto unseen_state = [&](const Edit& edit) {
    Rows timings;
    for (int i = 0; i < 10; ++i) {
      const double state = machine.jitter(0.08);
      machine.launch(timings, [&](Row& row) { *row.median_us *= state, edit(row); });
    }
    return timings;
  };
  const auto failures_after = [&](const Edit& edit) {
    machine.random = Random(1);  // every edit meets the same launches
    return times_in(200, [&] {
      Rows baseline = unseen_state(no_edit);
      return fails(compare_rows(baseline, unseen_state(edit), {}));
    });
  };
  const Edit slow_all = [](Row& row) { *row.median_us *= 1.15; };
  const Edit speed_up_others = [](Row& row) { *row.median_us *= row.method == "b" ? 1 : 0.8; };
  // Without peers, a quarter of the slow points could not be found more often than all of them.
  EXPECT_GT(failures_after(slow("b", 1.15)), failures_after(slow_all));
  EXPECT_LE(failures_after(speed_up_others), 6);
}

TEST(Compare, IntervalsCoverTheTrueChange) {
  Machine machine{.slow_hump = 0.4};
  const Edit slow_all = [](Row& row) { *row.median_us *= 1.03; };
  int covered = 0;
  for (int i = 0; i < 100; ++i) {
    for (const compare::Finding& point : machine.ab(slow_all).points) {
      covered += static_cast<int>(point.figure.low < 0.03 && point.figure.high > 0.03);
    }
  }
  EXPECT_NEAR(covered / 1200.0, 0.95, 0.025);
}

TEST(Compare, AClearChangeMustAlsoPassTheThreshold) {
  Machine machine{.noise = 0.002};
  EXPECT_EQ(machine.ab(slow("b", 1.03)).count(Verdict::unchanged), 12);
  EXPECT_EQ(machine.ab(slow("b", 1.08)).count(Verdict::regressed), 3);
  const Comparison faster = machine.ab(slow("b", 0.9));
  EXPECT_EQ(faster.count(Verdict::improved), 3);
  EXPECT_EQ(faster.exit_code(), ExitCode::ok);
}

TEST(Compare, TheProbesDoNotHideARebinding) {
  const Edit rebind = [](Row& row) {
    *row.median_us *= 1.5;
    *row.probe_line_ns *= 1.5;
  };
  const Comparison comparison = Machine{}.ab(rebind);
  EXPECT_EQ(comparison.count(Verdict::regressed), 12);
  EXPECT_THAT(comparison.moved_probes, ElementsAre(Field(&ProbeShift::probe, "probe_line_ns")));
  EXPECT_NEAR(comparison.points[5].raw.change, 0.5, 0.1);
  EXPECT_EQ(Machine{}.nightly(rebind).doubt, Doubt::machine_changed);
  EXPECT_THAT(Machine{}.ab(slow("b", 1.5)).moved_probes, IsEmpty());
  EXPECT_EQ(Machine{}.ab([](Row& row) { row.probe_line_ns.reset(); }).moved_probes.size(), 1);
}

TEST(Compare, DoesNotDecideOnTooFewLaunches) {
  Machine machine;
  const Comparison few = machine.ab(slow("b", 2), 3);
  EXPECT_EQ(few.exit_code(), ExitCode::undecided);
  EXPECT_NEAR(few.points.front().figure.change, 1, 0.2);
  const int needed = static_cast<int>(few.launches_needed);
  EXPECT_TRUE(fails(machine.ab(slow("b", 2), needed)));
  EXPECT_EQ(machine.ab(slow("b", 2), needed - 1).doubt, Doubt::too_few_launches);
  EXPECT_EQ(machine.nightly(no_edit, compare::launches_against_one - 1).doubt,
            Doubt::too_few_launches);
}

TEST(Compare, ListsPointsThatLostTheirTime) {
  const auto gaps_after = [](const Edit& edit) {
    return Machine{}
        .ab([&](Row& row) {
          if (row.method == "a" && row.bytes == 8) edit(row);
        })
        .gaps;
  };
  const auto gap = [](Gap::Kind kind, bool fails_gate) {
    return AllOf(Field(&Gap::kind, kind), Field(&Gap::fails_gate, fails_gate));
  };
  using enum Gap::Kind;
  EXPECT_THAT(gaps_after([](Row& row) { row.status = Status::invalid; }),
              ElementsAre(gap(invalid, true)));
  EXPECT_THAT(gaps_after([](Row& row) { row.status = Status::failed; }),
              ElementsAre(gap(failed, true)));
  EXPECT_THAT(gaps_after([](Row& row) { row.status = Status::skipped; }),
              ElementsAre(gap(skipped, true)));
  EXPECT_THAT(gaps_after([](Row& row) { row.bytes = 9; }),
              ElementsAre(gap(missing, true), gap(added, false)));
  EXPECT_THAT(gaps_after([](Row& row) { row.bytes = 9, row.refined = true; }),
              ElementsAre(gap(missing, true)));
}

TEST(Compare, ALostPointPassesOnlyIfThatIsAllowed) {
  Machine machine;
  const Rows baseline = machine.launches(10);
  // The point is lost from the candidate's launch `first` on.
  const auto codes_after = [&](const Edit& lose, int first) {
    const int start = machine.clock;
    const Rows candidate = machine.launches(10, [&](Row& row) {
      if (row.method == "a" && row.bytes == 8 && machine.clock > start + first) lose(row);
    });
    return std::pair(compare_rows(baseline, candidate, {}).exit_code(),
                     compare_rows(baseline, candidate, {.allow_lost = true}).exit_code());
  };
  const Edit skip = [](Row& row) { row.status = Status::skipped; };
  const Edit drop = [](Row& row) { row.bytes = 9; };
  using enum ExitCode;
  for (const int first : {0, 2}) {
    EXPECT_EQ(codes_after(skip, first), std::pair(gate_failed, ok));
    EXPECT_EQ(codes_after(drop, first), std::pair(undecided, ok));
  }
  EXPECT_EQ(codes_after(drop, 9), std::pair(ok, ok));
  EXPECT_EQ(codes_after([](Row& row) { row.status = Status::failed; }, 0),
            std::pair(gate_failed, gate_failed));
}

TEST(Compare, DoesNotMissWhatRefineAdded) {
  Machine machine;
  const Rows baseline = machine.launches(10, [](Row& row) {
    if (row.bytes == 64) row.bytes = 48, row.refined = true;
  });
  const Comparison comparison = compare_rows(baseline, machine.launches(10), {});
  EXPECT_EQ(comparison.exit_code(), ExitCode::ok);
  EXPECT_EQ(comparison.baseline_points, 8);
  EXPECT_EQ(comparison.tested_points(), 8);
}

TEST(Ab, OrderIsBalanced) {
  const std::vector<race::Turn> order = race::balanced_order(10, 7);
  ASSERT_EQ(order.size(), 20);
  int baseline_leads = 0;
  for (size_t i = 0; i < order.size(); i += 2) {
    EXPECT_NE(order[i], order[i + 1]);
    baseline_leads += static_cast<int>(order[i] == race::Turn::baseline);
  }
  EXPECT_EQ(baseline_leads, 5);
  EXPECT_NE(order, race::balanced_order(10, 8));
}

TEST(History, FindsNoStepsInNoise) {
  for (Machine machine : machines) {
    if (machine.drift > 0) continue;
    const auto finds_one = [&] {
      const history::History found = history_of(machine.launches(60), {});
      return !found.events.empty() || !found.drifts.empty();
    };
    EXPECT_LE(times_in(100, finds_one), 4) << machine.name;
  }
}

TEST(History, SeldomTakesAWanderThatTheProbesMissForAChange) {
  Machine machine{.noise = 0.005};
  Random random(3);
  const auto finds_one = [&] {
    Rows rows;
    for (double level = 0; rows.size() < 40 * 12;) {
      level = 0.85 * level + 0.07 * (random.uniform() - 0.5);
      machine.launch(rows, slow("b", std::exp(level)));
    }
    const history::History found = history_of(rows, {});
    return !found.events.empty() || !found.drifts.empty();
  };
  EXPECT_LE(times_in(40, finds_one), 4);
}

TEST(History, NamesTheFirstLaunchOfEachEvent) {
  for (Machine machine : {machines[0], machines[1], machines[2], machines[3]}) {
    const auto finds_them = [&] {
      Rows timings = machine.launches(40);
      for (int i = 0; i < 8; ++i) machine.launch(timings, slow("b", 1.25));
      for (int i = 0; i < 30; ++i) machine.launch(timings);
      for (int i = 0; i < 20; ++i) machine.launch(timings, slow("c", 0.8));
      std::vector<std::pair<size_t, size_t>> found;
      for (const history::Event& event : history_of(timings, {}).events) {
        found.emplace_back(event.launch, event.steps.size());
      }
      return found == decltype(found){{40, 3}, {48, 3}, {78, 3}};
    };
    EXPECT_GE(times_in(20, finds_them), 17) << machine.name;
  }
}

TEST(History, SaysWhenTheMachineChanged) {
  Machine machine;
  Rows timings = machine.launches(15);
  machine.state = 1.4;
  for (int i = 0; i < 15; ++i) machine.launch(timings);
  const history::History found = history_of(timings, {});
  ASSERT_EQ(found.events.size(), 1);
  EXPECT_EQ(found.events[0].launch, 15);
  EXPECT_EQ(found.events[0].steps.size(), 12);
  EXPECT_EQ(found.events[0].moved_probes.size(), 1);
  EXPECT_TRUE(found.events[0].is_the_machines());
  EXPECT_EQ(found.standing.exit_code, ExitCode::undecided);
}

TEST(History, TakesNoNightForAStep) {
  const auto finds_one = [nights = Nights()]() mutable {
    nights.day = 0;
    const history::History found = history_of(nights.next(30), {});
    return !found.events.empty() || !found.drifts.empty();
  };
  EXPECT_LE(times_in(30, finds_one), 1);
}

TEST(History, ReportsACreepAsOneDriftWithItsTotal) {
  Nights nights;
  const history::History found = history_of(
      nights.next(120, [&](Row& row) { slow("b", std::pow(1.003, nights.day))(row); }), {});
  EXPECT_THAT(found.events, IsEmpty());
  ASSERT_EQ(found.drifts.size(), 1);
  ASSERT_EQ(found.drifts[0].steps.size(), 3);
  for (const history::Step& drift : found.drifts[0].steps) {
    EXPECT_NEAR(drift.figure.change, 0.43, 0.05);
    EXPECT_NEAR(drift.after_us / drift.before_us, 1.43, 0.05);
  }
  EXPECT_EQ(found.standing.exit_code, ExitCode::gate_failed);
}

TEST(History, PutsTheMachinesOwnDriftDownToIt) {
  const history::History found = history_of(Machine{.drift = 0.005}.launches(80), {});
  EXPECT_THAT(found.events, IsEmpty());
  ASSERT_EQ(found.drifts.size(), 1);
  EXPECT_TRUE(found.drifts[0].is_the_machines());
}

TEST(History, TellsAStepFromTheDriftAroundIt) {
  Machine machine{.noise = 0.01};
  const history::History found =
      history_of(machine.launches(120,
                                  [&](Row& row) {
                                    slow("b", std::pow(1.003, machine.clock) *
                                                  (machine.clock > 60 ? 1.25 : 1))(row);
                                  }),
                 {});
  ASSERT_THAT(found.events, ElementsAre(Field(&history::Event::launch, 60)));
  const history::Step& step = found.events[0].steps[1];
  EXPECT_NEAR(step.figure.change, 0.25, 0.03);
  EXPECT_NEAR(found.standing.net_changes[step.point], 1.25 * 1.43 - 1, 0.08);
}

TEST(History, ItsGateFailsForAsLongAsAPointIsSlowerOrLost) {
  Machine machine;
  Rows rows = machine.launches(20);
  const auto code_after = [&](int count, const Edit& edit, const Criteria& criteria = {}) {
    for (int i = 0; i < count; ++i) machine.launch(rows, edit);
    return history_of(rows, criteria).standing.exit_code;
  };
  const Edit skip = [](Row& row) { row.status = row.bytes == 8 ? Status::skipped : Status::ok; };
  const Edit drop = [](Row& row) { row.bytes += row.bytes == 8 ? 1 : 0; };
  using enum ExitCode;
  EXPECT_EQ(code_after(0, no_edit), ok);
  EXPECT_EQ(code_after(4, slow("b", 1.25)), gate_failed);
  EXPECT_EQ(code_after(40, slow("b", 1.25)), gate_failed);
  EXPECT_EQ(code_after(10, no_edit), ok);
  EXPECT_EQ(code_after(1, skip), gate_failed);
  EXPECT_EQ(code_after(1, drop), undecided);
  EXPECT_EQ(code_after(1, skip, {.allow_lost = true}), ok);
  EXPECT_EQ(code_after(1, [](Row& row) { row.status = Status::invalid; }, {.allow_lost = true}),
            gate_failed);
}

}  // namespace
}  // namespace mpibench::analysis
