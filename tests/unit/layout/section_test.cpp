#include "layout/section.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "layout/compose.hpp"
#include "samples.hpp"

namespace mpibench::layout {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Section section_of(const std::vector<int64_t>& shape, const std::vector<std::string>& texts) {
  std::vector<Triplet> triplets(texts.size());
  std::ranges::transform(texts, triplets.begin(), parse_triplet);
  return {shape, triplets};
}

/// The Fortran indices of the one-byte elements that are sent.
std::vector<int64_t> sent(const std::string& layout, const Section& section) {
  std::vector<int64_t> indices = byte_offsets(compose(parsed(layout), section));
  for (int64_t& index : indices) ++index;
  return indices;
}

TEST(Section, TheStandardsTwoExamples) {
  const Section section = section_of({100}, {"1:100:5"});
  EXPECT_THAT(sent("{kind=contiguous,count=3,of=i8}", section), ElementsAre(1, 6, 11));
  EXPECT_THAT(sent("{kind=vector,count=3,stride=2,of=i8}", section), ElementsAre(1, 11, 21));
}

TEST(Section, TripletsAsPeopleTypeThem) {
  const std::string four = "{kind=contiguous,count=4,of=i8}";
  EXPECT_THAT(sent(four, section_of({10}, {" 10 : 1 : -3 "})), ElementsAre(10, 7, 4, 1));
  EXPECT_THAT(sent(four, section_of({10}, {"::-2"})), ElementsAre(10, 8, 6, 4));
  EXPECT_THAT(sent(four, section_of({3, 4}, {"2", ":"})), ElementsAre(2, 5, 8, 11));
  EXPECT_THAT(sent(four, section_of({3, 4}, {":2", "3:"})), ElementsAre(7, 8, 10, 11));
  EXPECT_EQ(section_of({10}, {"5:4"}).elements(), 0);
  EXPECT_EQ(section_of({10}, {"1:11:3"}).elements(), 4);  // as in Fortran, 11 is never reached
  EXPECT_EQ(parse_triplet("1_000 : 4k : 1").text(), "1000:4096");
}

TEST(Section, BadInputNamesTheCause) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"1:9:0", "f64", "is zero"},
      {"1:2:3:4", "f64", "not a triplet"},
      {"1:5,2:3", "f64", "one for each dimension"},
      {"a:b", "f64", "a whole number"},
      {"0:5", "f64", "runs from 1 to 10"},
      {"1:11", "f64", "runs from 1 to 10"},
      {"::2", "{kind=contiguous,count=6}", "reaches over 6 elements, and the section has 5"},
      {":", "{kind=vector,count=2,stride=-1}", "starts before"},
      {":", "{kind=hvector,count=2,stride=12}", "whole elements"},
      {":", "{kind=struct,members=[i64,f64]}", "both i64 and f64"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { check_applies(parsed(get<1>(bad)), section_of({10}, {get<0>(bad)})); },
                ThrowsMessage<InputError>(HasSubstr(get<2>(bad))));
  }
}

TEST(Section, MangledTripletsAreSectionsOrInputErrors) {
  const std::vector<std::string> pieces{"", ":", "-", "0", " ", "e16", "9223372036854775807", "x"};
  Random random(6);
  int accepted = 0;
  for (int i = 0; i < 4000; ++i) {
    const std::string text = mutated("3:40:2", pieces, random);
    try {
      const Section section = section_of({50}, {text});
      ASSERT_LE(section.elements(), 50) << text;
      ASSERT_EQ(section_of({50}, {parse_triplet(text).text()}).elements(), section.elements());
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("triplet")) << text;
    }
  }
  EXPECT_GT(accepted, 200);
}

TEST(Compose, IsCompactWhereStridesMultiply) {
  const auto compact = [](const std::string& layout, const Section& section) {
    return compose_compactly(parsed(layout), section).has_value();
  };
  const Section line = section_of({int64_t{1} << 50}, {"::-5"});
  const Section plane = section_of({1000, 1000000}, {"1:800:2", "::3"});
  EXPECT_TRUE(compact("{kind=vector,count=1e12,block=3,stride=8}", line));
  EXPECT_TRUE(compact("{kind=contiguous,count=1e9,of={kind=indexed,offsets=[0,7,2]}}", line));
  EXPECT_TRUE(compact("{kind=contiguous,count=100000001}", plane));
  EXPECT_TRUE(compact("{kind=vector,count=1e7,block=3,stride=8}", plane));
  EXPECT_FALSE(compact("{kind=vector,count=1e7,block=3,stride=7}", plane));
}

/// A random section, and its elements' positions by Fortran's definition.
std::pair<Section, std::vector<int64_t>> random_section(Random& random) {
  std::vector<int64_t> shape;
  std::vector<std::string> triplets;
  std::vector<int64_t> positions{0};
  int64_t unit = 1;
  for (int64_t left = 1 + random.below(3); left > 0; --left) {
    const int64_t count = left > 1 ? 1 + random.below(8) : 400 / std::ssize(positions);
    const int64_t step = (1 + random.below(3)) * (random.below(3) == 0 ? -1 : 1);
    const int64_t first = 1 + random.below(2) + (step < 0 ? (1 - count) * step : 0);
    const int64_t last = first + (count - 1) * step;
    shape.push_back(std::max(first, last) + random.below(3));
    triplets.push_back(fmt::format("{}:{}:{}", first, last, step));
    std::vector<int64_t> grown;
    for (int64_t index = first; index != last + step; index += step) {
      for (const int64_t position : positions) grown.push_back(position + (index - 1) * unit);
    }
    positions = grown;
    unit *= shape.back();
  }
  return {section_of(shape, triplets), positions};
}

TEST(Compose, RandomPairsMatchTheDefinition) {
  Random random(7);
  int compact = 0;
  int listed = 0;
  for (int i = 0; i < 2500; ++i) {
    const std::string text = random_layout(random, 3, "i16");
    const Layout layout = parsed(text);
    const auto [section, positions] = random_section(random);
    const Bounds reach = layout.true_bounds();
    if (reach.lower < 0 || reach.upper > 2 * std::ssize(positions)) continue;
    check_applies(layout, section);

    const std::vector<int64_t> copy = byte_offsets(section.layout(parse_element(written("i16"))));
    std::vector<int64_t> expected;
    for (const int64_t offset : byte_offsets(layout)) {
      expected.push_back(2 * positions[offset / 2] + offset % 2);
      ASSERT_EQ(copy[offset], expected.back()) << text;
    }
    ASSERT_EQ(byte_offsets(compose(layout, section)), expected) << text;
    ++(compose_compactly(layout, section) ? compact : listed);
  }
  EXPECT_GT(compact, 300);
  EXPECT_GT(listed, 300);
}

}  // namespace
}  // namespace mpibench::layout
