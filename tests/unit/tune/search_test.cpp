#include "tune/search.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "support/error.hpp"
#include "support/random.hpp"

namespace mpibench::tune {
namespace {

using Outcome = Tuning::Trial::Outcome;
using testing::IsEmpty;

/// Two rows, whose times are a function of the labels in force. A launch takes a second.
struct MadeUp : Workload {
  using Labels = std::set<std::string>;

  std::function<double(const Labels&, size_t row)> time = [](const Labels&, size_t) { return 1; };
  double noise = 0.02, clock = 0;
  Random random{1};
  Pace pace{[this] { return clock; }, [](const std::string&) {}, 1e6, 1e6};
  std::vector<Tuning::Trial> trials;
  Search search{*this, pace, trials};

  static Labels labels_of(const Candidate& candidate) {
    Labels labels;
    for (const Change& change : candidate) labels.insert(change.label);
    return labels;
  }
  std::string kind() const override { return "benchmarks"; }
  Rows all_rows() const override { return {0, 1}; }
  std::optional<std::string> obstacle(const Candidate& candidate) override {
    return labels_of(candidate).contains("deaf=1") ? std::optional("did not take effect")
                                                   : std::nullopt;
  }
  std::optional<std::string> fault(const Candidate& candidate) override {
    return time(labels_of(candidate), 0) > 0 ? std::nullopt : std::optional("crashed");
  }
  std::vector<Logs> compare(const Candidate& reference, const std::vector<Candidate>& others,
                            const Rows& rows) override {
    clock += seconds_of_set(others.size(), rows);
    if (fault(reference)) throw Rejection{"crashed"};
    std::vector<Logs> all;
    for (const Candidate& other : others) {
      if (fault(other)) throw Rejection{"crashed", all.size()};
      Logs& logs = all.emplace_back(2, NAN);
      for (const size_t row : rows) {
        logs[row] = std::log(time(labels_of(other), row) / time(labels_of(reference), row)) +
                    noise * (2 * random.uniform() - 1);
      }
    }
    return all;
  }
  double seconds_of_set(size_t others, const Rows&) const override { return others + 1.0; }
  double combine(const Logs& logs, const Rows& rows) const override {
    double sum = 0;
    for (const size_t row : rows) sum += logs[row];
    return sum / static_cast<double>(rows.size());
  }

  Outcome outcome_of(const std::string& setting) const {
    return trials.at(std::ranges::find(trials, setting, &Tuning::Trial::setting) - trials.begin())
        .outcome;
  }
};

std::vector<Candidate> pool_of(const std::vector<std::string>& labels) {
  std::vector<Candidate> pool;
  pool.reserve(labels.size());
  for (const std::string& label : labels)
    pool.push_back({{label.substr(0, label.find('=')), label}});
  return pool;
}

AlgorithmChoice choice_of(const std::string& collective, size_t row) {
  AlgorithmChoice choice{{row}};
  for (const char* name : {" by a", " by b", " by c"})
    choice.options.push_back({.subject = collective, .label = collective + name, .rows = {row}});
  return choice;
}

TEST(Search, TheBaselineStaysUnlessItIsClearlyBeaten) {
  int false_gains = 0;
  for (int seed = 0; seed < 50; ++seed) {
    MadeUp workload;
    workload.random = Random(seed);
    workload.noise = 0.03;
    workload.search.add_best_of(pool_of({"a=1", "a=2", "b=1", "c=1", "d=1"}));
    workload.search.add_algorithms({choice_of("bcast", 0), choice_of("reduce", 1)});
    false_gains += workload.search.chosen().empty() ? 0 : 1;
  }
  EXPECT_LE(false_gains, 2);
}

TEST(Search, EachSettingGetsItsBestValueAndFailuresAreNamed) {
  MadeUp workload;
  workload.time = [](const MadeUp::Labels& on, size_t) {
    if (on.contains("bad=1")) return 0.0;
    return (on.contains("a=1")   ? 0.8
            : on.contains("a=2") ? 0.6
                                 : 1) *
           (on.contains("b=1") ? 0.9 : 1) * (on.contains("c=1") ? 1.5 : 1) *
           (on.contains("deaf=1") ? 0.1 : 1);
  };
  workload.search.add_best_of(pool_of({"a=1", "bad=1", "a=2", "b=1", "c=1", "deaf=1"}));
  workload.search.drop_idle_settings();
  EXPECT_EQ(describe(workload.search.chosen()), "a=2; b=1");
  EXPECT_NEAR(workload.search.effects().at("b").change, -0.1, 0.02);
  EXPECT_EQ(workload.outcome_of("a=1"), Outcome::faster);
  EXPECT_EQ(workload.outcome_of("c=1"), Outcome::slower);
  EXPECT_EQ(workload.outcome_of("bad=1"), Outcome::rejected);
  EXPECT_EQ(workload.outcome_of("deaf=1"), Outcome::rejected);
}

TEST(Search, OfTwoSettingsThatDoOneJobOnlyOneStays) {
  MadeUp workload;
  workload.noise = 0.005;
  workload.time = [](const MadeUp::Labels& on, size_t) { return on.empty() ? 1 : 0.5; };
  workload.search.add_best_of({{{"a", "a=1"}, {"b", "b=1"}}});
  workload.search.drop_idle_settings();
  EXPECT_EQ(workload.search.chosen().size(), 1U);
  EXPECT_EQ(std::ranges::count(workload.trials, Outcome::adds_nothing, &Tuning::Trial::outcome), 1);
}

TEST(Search, AnAlgorithmThatCrashesDoesNotTakeItsCompanionsWithIt) {
  MadeUp workload;
  workload.time = [](const MadeUp::Labels& on, size_t row) {
    if (on.contains("bcast by b")) return 0.0;
    return on.contains(row == 0 ? "bcast by c" : "reduce by b") ? 0.7 : 1;
  };
  workload.search.add_algorithms({choice_of("bcast", 0), choice_of("reduce", 1)});
  EXPECT_EQ(describe(workload.search.chosen()), "bcast by c; reduce by b");
  EXPECT_EQ(workload.outcome_of("bcast by b"), Outcome::rejected);
}

TEST(Search, AChosenSettingThatFailsLaterIsGivenUp) {
  MadeUp workload;
  workload.time = [&](const MadeUp::Labels& on, size_t) {
    if (on.contains("a=1"))
      return workload.search.chosen().empty() && workload.clock < 10 ? 0.5 : 0;
    return on.contains("b=1") ? 0.8 : 1;
  };
  workload.search.add_best_of(pool_of({"a=1", "b=1"}));
  EXPECT_EQ(describe(workload.search.chosen()), "b=1");
  EXPECT_EQ(workload.outcome_of("a=1"), Outcome::rejected);
}

TEST(Search, ABaselineThatFailsEndsIt) {
  MadeUp workload;
  workload.time = [](const MadeUp::Labels&, size_t) { return 0; };
  EXPECT_THROW(workload.search.add_best_of(pool_of({"a=1"})), RunError);
}

TEST(Search, WithLittleTimeItJudgesTheFirstFewAndNamesTheRest) {
  MadeUp workload;
  workload.pace.until = workload.pace.limit = 10;
  workload.search.add_best_of(pool_of({"a=1", "b=1", "c=1", "d=1"}));
  EXPECT_LE(workload.clock, 10);
  EXPECT_THAT(workload.search.chosen(), IsEmpty());
  EXPECT_EQ(workload.outcome_of("b=1"), Outcome::no_clear_gain);
  EXPECT_EQ(workload.outcome_of("c=1"), Outcome::no_time);
}

}  // namespace
}  // namespace mpibench::tune
