#include "results/reader.hpp"

#include <gmock/gmock.h>

#include "results/csv_writer.hpp"
#include "results/timestamp.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace mpibench::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

struct Parsed {
  std::vector<Row> rows;
  std::vector<std::string> warnings;

  explicit Parsed(std::string_view text) {
    parse_rows(
        text, "a.csv", [&](const Row& row) { rows.push_back(row); },
        [&](const std::string& warning) { warnings.push_back(warning); });
  }

  std::string rewritten() const {
    std::string text = csv_header();
    for (const Row& row : rows) text += csv_row(row);
    return text;
  }
};

std::string random_text(Random& random) {
  constexpr std::array pieces{"a", "1", "=",  "'",  "-", ",", ";",  "\"",
                              " ", "é", "\n", "\t", "#", "@", "\r", "😀"};
  std::string text;
  for (auto n = random.below(6); n > 0; --n) text += pieces[random.below(pieces.size())];
  return text;
}

std::string random_file(Random& random) {
  std::string text = csv_header();
  for (int i = 0; i < 4; ++i) {
    text += csv_row({.run_id = "r" + random_text(random),
                     .timestamp = "2026-01-31T12:00:00.123Z",
                     .system = random_text(random),
                     .ranks = random.below(5000),
                     .benchmark = random_text(random),
                     .bytes = random.below(1LL << 60),
                     .status = static_cast<Status>(random.below(4)),
                     .note = random_text(random),
                     .median_us = 0.01 + 1000 * random.uniform(),
                     .verdict = static_cast<Verdict>(random.below(6)),
                     .converged = random.below(2) == 0,
                     .caveat = random_text(random)});
  }
  return text;
}

const std::string header =
    "run_id,timestamp,benchmark,experiment,method,params,ranks,bytes,median_us,status,refined\n";
const std::string first_row = "r1,2026-01-31T12:00:00Z,é,e,m,\"a=1;b=2\",2,1024,1.234,ok,false\n";
const std::string second_row = "r1,2026-01-31T12:00:00Z,é,e,m,,2,8,0.5,ok,true\n";
const std::string plain = header + first_row + second_row;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(Reader, ReadsBackWhatTheWriterWrote) {
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const std::string text = random_file(random);
    ASSERT_EQ(Parsed(text).rewritten(), text);
  }
}

TEST(Reader, AnswersMutatedFilesWithRowsOrAnInputError) {
  Random random(2);
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string text = random_file(random) + plain;
    for (auto edits = random.below(4); edits >= 0; --edits) {
      const std::string piece = random.below(4) == 0
                                    ? std::string(1, static_cast<char>(random.below(256)))
                                    : random_text(random);
      text.replace(random.below(std::ssize(text)), random.below(8), piece);
    }
    try {
      const std::string once = Parsed(text).rewritten();
      ASSERT_NO_THROW(EXPECT_EQ(Parsed(once).rewritten(), once)) << text;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("a.csv:"));
      ++refused;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(200), testing::Lt(1900)));
}

TEST(Reader, SpreadsheetsAndWindowsChangeNothing) {
  const std::string german = replaced(replaced(plain, ",", ";"), ".", ",");
  for (const std::string& text : {
           "\xef\xbb\xbf" + replaced(plain, "\n", "\r\n"),
           replaced(plain, "\n", "\r"),
           replaced(plain, ",", "\t"),
           replaced(plain, ",", " , "),
           replaced(plain, "\n", ",extra\n\n,,,\n"),
           replaced(replaced(plain, "median_us", "Median US"), "true", "TRUE"),
           replaced(plain, "1024", "\"1,024\""),
           replaced(plain, "2026-01-31T12:00:00Z", "1/31/2026 12:00 PM"),
           "Nightly results, January\n\n" + plain,
           plain.substr(0, plain.size() - 1),
           "sep=;\n" + replaced(german, "1024", "1.024"),
           header + first_row + "A title\n" + replaced(header + second_row, ",", "\t"),
           join({header, first_row.substr(0, first_row.size() - 1), header, second_row}, ""),
       }) {
    EXPECT_EQ(Parsed(text).rewritten(), Parsed(plain).rewritten()) << text;
    EXPECT_THAT(Parsed(text).warnings, IsEmpty()) << text;
  }
  EXPECT_EQ(Parsed(plain).rows.at(0).median_us, 1.234);
  EXPECT_THAT(Parsed(header).rows, IsEmpty());
}

TEST(Reader, ReplacesStrayBytesWithOneWarning) {
  const Parsed stored(replaced(plain, "é", "\xe9"));
  EXPECT_EQ(stored.rewritten(), Parsed(replaced(plain, "é", "\ufffd")).rewritten());
  EXPECT_THAT(stored.warnings, testing::ElementsAre(HasSubstr("not UTF-8")));
}

TEST(Writer, WritesOnlyUtf8) { EXPECT_EQ(csv_text("é\xe9 \xf0\x9f"), "é\ufffd \ufffd\ufffd"); }

TEST(Reader, DropsALastLineWhereverItIsCut) {
  const std::string line = csv_row(Parsed(plain).rows.at(0));
  for (size_t kept = 1; kept < line.size() - 1; ++kept) {
    const std::string cut = csv_header() + line + line.substr(0, kept);
    const size_t warnings = line[kept - 1] == "é"[0] ? 2 : 1;  // half a letter is a stray byte too
    EXPECT_EQ(Parsed(cut).rows.size(), 1) << kept;
    EXPECT_THAT(Parsed(cut).warnings,
                testing::AllOf(testing::SizeIs(warnings),
                               testing::Contains(HasSubstr("a.csv:3: the last line is cut off"))));
    const Parsed joined(join({cut, csv_header(), line}, ""));
    EXPECT_EQ(joined.rows.size(), 2) << kept;
    EXPECT_EQ(joined.warnings.size(), warnings) << kept;
  }
}

TEST(Reader, NamesThePlaceAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {replaced(plain, "0.5", "fast"), "a.csv:3: median_us: 'fast' is not a number"},
      {replaced(plain, "0.5", "-1"), "a.csv:3: median_us: '-1' is negative"},
      {replaced(plain, "0.5", ""), "a.csv:3: median_us is empty"},
      {replaced(plain, "1.234", "1,234"), "a.csv:2: the line has 12 cells"},
      {replaced(header + first_row, ",", "\t"), "a.csv:2: median_us: '1.234' is ambiguous"},
      {replaced(plain, "1024", "1.05E+06"), "a.csv:2: bytes: '1.05E+06' may have been rounded"},
      {replaced(plain, "2026-01-31T", "01/02/2026 "), "a.csv:2: timestamp: '01/02/2026 12"},
      {replaced(plain, "ok", "fine"), "a.csv:2: status: 'fine' is not one of ok, skipped"},
      {replaced(plain, "median_us", "median"), "no column median_us"},
      {replaced(plain, "refined", "bytes"), "the column bytes twice"},
      {header + "r1,cut\n" + second_row, "a.csv:2: the line has 2 cells"},
      {"schema,run_id,elapsed\n2,r1,5\n", "a.csv:2: schema 2 is newer"},
      {first_row + plain, "rows above the first header"},
      {"x,y\n1,2\n", "not a result file"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { Parsed{text}; }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(Timestamp, HasOneNormalForm) {
  for (const char* text :
       {"2026-01-31 12:00:00", "2026-01-31T13:30:00+01:30", "2026/01/31 12:00", "31.01.2026 12:00",
        "31/01/26 12:00", "Jan 31, 2026 12:00:00 PM", "Sat, 31 Jan 2026 12:00:00 GMT", "46053.5",
        "20260131T120000Z", "1769860800", "Sat Jan 31 12:00:00 UTC 2026"}) {
    EXPECT_EQ(normal_timestamp(text), "2026-01-31T12:00:00Z") << text;
  }
  EXPECT_THROW(normal_timestamp("2026-02-30"), InputError);
  EXPECT_TRUE(is_earlier("2026-01-31T12:00:00Z", "2026-01-31T12:00:00.001Z"));
}

TEST(Timestamp, TheRunIdSettlesDayAndMonth) {
  EXPECT_EQ(normal_timestamp("1/2/2026 9:05", "20260102T090507Z-9f"), "2026-01-02T09:05:07Z");
  EXPECT_EQ(normal_timestamp("1/2/2026 9:05", "20260201T090507Z-9f"), "2026-02-01T09:05:07Z");
}

}  // namespace
}  // namespace mpibench::results
