#include "analysis/crossovers.hpp"

#include <gmock/gmock.h>

#include "analysis/advice/advice.hpp"
#include "model.hpp"

namespace mpibench::analysis {
namespace {

/// Does what the driver does, and returns how many sizes were asked for.
int refine(Model& model, std::int64_t element = 8, size_t budget = 24) {
  std::set<std::int64_t> tried;
  while (tried.size() < budget) {
    const std::optional<std::int64_t> size = next_refinement(model.rows, tried);
    if (!size) break;
    EXPECT_TRUE(tried.insert(*size).second) << "asked twice for " << *size;
    const std::int64_t bytes = *size / element * element;
    if (std::ranges::count(model.rows, bytes, &results::Row::bytes) == 0) {
      model.measure(bytes, true);
    }
  }
  return static_cast<int>(tried.size());
}

bool brackets(std::int64_t below, std::int64_t above, std::int64_t place) {
  return below <= place && place < above && above * 100 <= below * 106;
}

bool finds_the_window(const Model& model) {
  const std::vector<Range> ranges = advise(Dataset(model.rows)).answers.at(0).ranges;
  return ranges.size() >= 3 && ranges[1].method == "multi_send" &&
         brackets(ranges[0].sizes.to, ranges[1].sizes.from, 4040) &&
         brackets(ranges[1].sizes.to, ranges[2].sizes.from, 4 * 4040);
}

TEST(Refinement, FindsAWindowThatTheSweepStepsOver) {
  Model model = window_model();
  model.sweep(32, 256 << 10, 8);
  ASSERT_EQ(advise(Dataset(model.rows)).answers.at(0).ranges.size(), 1);
  EXPECT_LT(refine(model), 24);
  EXPECT_TRUE(finds_the_window(model));
}

TEST(Refinement, FindsTheWindowWhileTheMachineChangesState) {
  int found = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Model model = window_model();
    model.random = Random(seed);
    model.slow_state = 0.3;
    model.sweep(32, 256 << 10, 8);
    refine(model);
    found += finds_the_window(model) ? 1 : 0;
  }
  EXPECT_GE(found, 36);
}

TEST(Refinement, BracketsTheJumpOfASingleMethod) {
  Model model{{{"send", message_us}}};
  model.sweep(1, 4 << 20, 4);
  refine(model, 1);
  const std::vector<Jump> jumps = find_jumps(contests_of(Dataset(model.rows)).at(0));
  ASSERT_EQ(jumps.size(), 1);
  EXPECT_TRUE(brackets(jumps[0].below, jumps[0].above, 4040));
  EXPECT_NEAR(jumps[0].factor, 3.7 / 0.7, 0.3);
}

TEST(Refinement, AsksForNothingOnSmoothCurvesAndTies) {
  const auto line = [](double bytes) { return 0.3 + bytes / 1e4; };
  for (int seed = 0; seed < 20; ++seed) {
    Model model{{{"a", line}, {"b", line}}, 0.03};
    model.random = Random(seed);
    model.sweep(1, 4 << 20, 2);
    EXPECT_EQ(refine(model), 0);
  }
}

TEST(Refinement, AChangeOfMachineStateIsNoJump) {
  for (int seed = 0; seed < 20; ++seed) {
    Model model{{{"send", [](double bytes) { return 0.3 + bytes / 1e4; }}}, 0.02, 0.5};
    model.random = Random(seed);
    model.sweep(1, 1 << 20, 2);
    refine(model);
    EXPECT_TRUE(find_jumps(contests_of(Dataset(model.rows)).at(0)).empty()) << seed;
  }
}

TEST(Refinement, OneStrayPointIsNoJump) {
  Model model{{{"send", [](double bytes) { return bytes == 64 ? 3.0 : 1.0; }}}};
  model.sweep(1, 4096, 2);
  EXPECT_EQ(refine(model), 0);
}

TEST(Refinement, EndsWhereNoWholeElementFits) {
  Model model{{{"a", [](double bytes) { return bytes < 100 ? 1.0 : 2.0; }}, {"b", constant(1.5)}}};
  model.sweep(64, 128, 2);
  EXPECT_LT(refine(model, 64), 6);
  EXPECT_EQ(model.rows.size(), 4);
}

}  // namespace
}  // namespace mpibench::analysis
