#include "support/units.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"
#include "support/random.hpp"

namespace mpibench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Units, SizesAsPeopleTypeThem) {
  const std::pair<const char*, int64_t> cases[] = {
      {"0", 0},          {"64B", 64},         {"4k", 4096},        {" 4 KiB ", 4096},
      {"4kib", 4096},    {"4 KB", 4000},      {"1e6", 1000000},    {"1_000", 1000},
      {"1.5M", 3 << 19}, {"3GiB", 3LL << 30}, {"4\u00a0KiB", 4096}};
  for (const auto& [text, bytes] : cases) EXPECT_EQ(parse_size(text), bytes) << text;
}

TEST(Units, BadSizesNameTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"1,024", "ambiguous"}, {"-1", "negative"},    {"1.5", "whole number"}, {"4 KiBs", "'KiB'"},
      {"nan", "not a size"},  {"1e30", "overflows"}, {"", "not a size"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse_size(bad.first); }, ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
}

TEST(Units, TimesNeedAUnitAndFractionsMustBeClear) {
  EXPECT_DOUBLE_EQ(parse_duration("250 ms"), 0.25);
  EXPECT_DOUBLE_EQ(parse_duration("2MIN"), 120);
  EXPECT_THROW(parse_duration("250"), InputError);
  EXPECT_DOUBLE_EQ(parse_fraction("2 %"), 0.02);
  EXPECT_DOUBLE_EQ(parse_fraction("0.02"), 0.02);
  EXPECT_THROW(parse_fraction("2"), InputError);
}

TEST(Units, NumbersHaveThreeDigits) {
  EXPECT_EQ(format_number(0.12345), "0.123");
  EXPECT_EQ(format_number(9.996), "10.0");
  EXPECT_EQ(format_number(12345.6), "12346");
  EXPECT_EQ(format_bytes(4096), "4 KiB");
  EXPECT_EQ(format_bytes(4040), "3.95 KiB");
  EXPECT_EQ(format_duration(125), "2 min 5 s");
}

TEST(Units, AFormattedSizeReadsBackWithinItsRounding) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const int64_t bytes = random.below(int64_t{1} << (1 + random.below(45)));
    EXPECT_NEAR(parse_size(format_bytes(bytes)), bytes, 0.006 * bytes);
  }
}

}  // namespace
}  // namespace mpibench
