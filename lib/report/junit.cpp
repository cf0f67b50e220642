#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "report/comparison.hpp"
#include "report/words.hpp"
#include "support/text.hpp"

namespace mpibench::report {
namespace {

using namespace analysis;
using namespace analysis::compare;

std::string xml_text(std::string_view text) {
  std::string plain = printable(text);
  // The two characters above the control range that XML forbids.
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) boost::replace_all(plain, forbidden, "\uFFFD");
  return boost::property_tree::xml_parser::encode_char_entities(plain);
}

class Suite {
 public:
  enum class Outcome { passed, failure, error, skipped };

  void add(const std::string& group, const std::string& name, Outcome outcome,
           const std::string& message) {
    constexpr std::array elements{"system-out", "failure", "error", "skipped"};
    const std::string text = xml_text(message);
    ++counts_[static_cast<size_t>(outcome)];
    cases_ += fmt::format(
        "    <testcase classname=\"{0}\" name=\"{1}\">\n      <{2}{3}>{4}</{2}>\n    </testcase>\n",
        xml_text(group), xml_text(name), elements[static_cast<size_t>(outcome)],
        outcome == Outcome::passed ? "" : " message=\"" + text + '"', text);
  }

  std::string text(const std::string& name) const {
    const auto [passed, failures, errors, skipped] = counts_;
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        xml_text(name), passed + failures + errors + skipped, failures, errors, skipped, cases_);
  }

 private:
  std::string cases_;
  std::array<size_t, 4> counts_{};
};

std::string overview(const Comparison& comparison, const std::string& outcome) {
  std::vector<std::string> parts{outcome};
  for (const auto& [setting, before, after] : comparison.differences) {
    parts.push_back(fmt::format("{} went from {} to {}.", setting, format_values(before),
                                format_values(after)));
  }
  for (std::string& notice : notices(comparison)) parts.push_back(std::move(notice));
  return join(parts, " ");
}

std::string message_of(const Finding& point, bool machine_changed) {
  std::string text = fmt::format("{}: {}", name_of(point.verdict),
                                 change_cell(point.figure.change, point.is_adjusted).text);
  if (point.figure.low) text += " (" + format_interval(point.figure) + ")";
  if (!machine_changed) return text;
  text += "; the machine changed: raw " + format_change(point.raw.change);
  return point.adjusted ? text + ", adjusted " + format_change(point.adjusted->change) : text;
}

std::string suite_of(const NamedComparison& named) {
  const Comparison& comparison = named.comparison;
  // CI servers tell test cases apart by class and name alone.
  const std::string prefix = named.side.empty() ? "" : named.side + '.';
  using enum Suite::Outcome;
  Suite suite;
  suite.add(prefix + "mpibench", "comparison",
            comparison.exit_code() == ExitCode::undecided ? error : passed,
            overview(comparison, named.summary));
  for (const Finding& point : comparison.points) {
    const auto outcome = point.verdict == Verdict::regressed ? failure
                         : point.p_value                     ? passed
                                                             : skipped;
    suite.add(prefix + point.key.benchmark, point.key.label(), outcome,
              message_of(point, comparison.machine_changed()));
  }
  for (const Gap& gap : comparison.gaps) {
    // A point that failed in only some launches has a case above too.
    const std::string status(name_of(gap.kind));
    const auto outcome = !gap.fails_gate                  ? skipped
                         : gap.kind == Gap::Kind::missing ? error
                                                          : failure;
    suite.add(prefix + gap.key.benchmark, gap.key.label() + "/status", outcome,
              gap.note.empty() ? status : status + ": " + gap.note);
  }
  return suite.text(prefix + "mpibench");
}

}  // namespace

std::string as_junit(const std::vector<NamedComparison>& all) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const NamedComparison& named : all) text += suite_of(named);
  return text.append("</testsuites>\n");
}

std::string as_junit(const Comparison& comparison) {
  return as_junit(std::vector<NamedComparison>{{comparison, "", summary(comparison)}});
}

}  // namespace mpibench::report
