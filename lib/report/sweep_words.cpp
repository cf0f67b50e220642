#include "report/sweep_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::report {
namespace {

using analysis::Gain, analysis::KeySweep, analysis::settings_key, analysis::SizeSpan;

/// Consecutive sizes of a sweep with one verdict, and one slowest value.
struct SweepStretch {
  SizeSpan sizes;
  std::string verdict;
  std::optional<Gain> gain;
};

std::vector<SweepStretch> stretches_of(const KeySweep& sweep, const auto& verdict) {
  std::vector<SweepStretch> stretches;
  for (const KeySweep::Best& best : sweep.best) {
    if (stretches.empty() || stretches.back().verdict != verdict(best) ||
        stretches.back().gain.value_or(Gain()).over != best.gain.value_or(Gain()).over)
      stretches.push_back({{best.bytes, best.bytes}, verdict(best), best.gain});
    stretches.back().sizes.to = best.bytes;
    std::optional<Gain>& gain = stretches.back().gain;
    if (!gain || !best.gain) continue;
    gain->least = std::min(gain->least, best.gain->least);
    gain->most = std::max(gain->most, best.gain->most);
    gain->error = std::max(gain->error, best.gain->error);
    gain->surely = std::min(gain->surely, best.gain->surely);
  }
  return stretches;
}

/// The `name=value` that most of these settings have, of the names that all of them have.
Sentences usual_among(const std::vector<std::string>& settings) {
  std::map<std::string, size_t> names, parts;
  for (const std::string& setting : settings) {
    for (const std::string& part : split(setting, ' ')) {
      ++names[part.substr(0, part.find('='))];
      if (part.find('=') != part.npos) ++parts[part];
    }
  }
  Sentences usual;
  for (const auto& [part, count] : parts) {
    if (2 * count > settings.size() && names[part.substr(0, part.find('='))] == settings.size())
      usual.push_back(part);
  }
  return usual;
}

Sentences sentences_on_settings(const KeySweep& sweep, const SizeLabels& labels) {
  const Sentences usual = usual_among(sweep.values);
  const auto name = [&](const std::string& setting) {
    Sentences parts = split(setting, ' ');
    std::erase_if(parts,
                  [&](const std::string& part) { return std::ranges::count(usual, part) > 0; });
    return parts.empty() ? "the usual settings" : join(parts, " ");
  };
  // Empty where only the slowest stands out.
  const auto verdict = [&](const KeySweep::Best& best) -> std::string {
    if (!best.gain) return "the settings make no clear difference";
    if (best.values.size() > 1 && best.values.size() + 1 == sweep.values.size()) return "";
    Sentences names(best.values.size());
    std::ranges::transform(best.values, names.begin(), name);
    std::ranges::sort(names);
    return listed(names, "or");
  };
  Sentences lines;
  for (auto& [sizes, text, gain] : stretches_of(sweep, verdict)) {
    if (gain) {
      gain->over = name(gain->over);
      text += text.empty() ? fmt::format("avoid {}: {} than the best", gain->over,
                                         factor_words(*gain, "slower"))
                           : ", " + describe_gain(*gain);
    }
    lines.push_back(describe(sizes, labels) + ": " + text);
  }
  const auto has_gain = [](const KeySweep::Best& best) { return best.gain.has_value(); };
  if (!usual.empty() && std::ranges::any_of(sweep.best, has_gain))
    lines.push_back("the usual settings, which hold unless others are named: " + join(usual, " "));
  return lines;
}

}  // namespace

std::string title(const KeySweep& sweep) {
  return title(sweep.series) + ", by " + sweep.key +
         (sweep.method.empty() ? "" : ", for " + sweep.method);
}

Sentences sentences(const KeySweep& sweep) {
  SizeLabels labels;
  for (const KeySweep::Best& best : sweep.best) labels.add(best.bytes, best.asked_bytes);
  if (sweep.key == settings_key) return sentences_on_settings(sweep, labels);
  const auto verdict = [&](const KeySweep::Best& best) {
    return best.gain ? sweep.key + '=' + listed(best.values, "or")
                     : "the value of " + sweep.key + " makes no clear difference";
  };
  Sentences lines;
  for (SweepStretch& stretch : stretches_of(sweep, verdict)) {
    std::optional<Gain>& gain = stretch.gain;
    if (gain) gain->over = sweep.key + '=' + gain->over;
    lines.push_back(fmt::format("{}: {}{}", describe(stretch.sizes, labels), stretch.verdict,
                                gain ? ", " + describe_gain(*gain) : ""));
  }
  std::vector<std::string> times;
  for (const auto& [value, microseconds] : sweep.times)
    times.push_back(format_time(microseconds) + " at " + value);
  if (!times.empty())
    lines.push_back("these are different jobs, so none is best. The times: " + join(times, ", "));
  if (!sweep.other_jobs.empty()) {
    lines.push_back(fmt::format("not ranked with these, as a different job: {}={}", sweep.key,
                                listed(sweep.other_jobs, "and")));
  }
  const bool ordered = std::ranges::all_of(sweep.values, [](const std::string& value) {
    return value.find_first_not_of("0123456789") == std::string::npos;
  });
  for (const auto& [values, method] : sweep.methods) {
    lines.push_back(fmt::format(
        "the method for {}={}: {}", sweep.key,
        ordered ? from_to(values.front(), values.back()) : listed(values, "or"), method));
  }
  return lines;
}

}  // namespace mpibench::report
