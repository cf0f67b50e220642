#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/contest.hpp"
#include "analysis/jumps.hpp"

namespace mpibench::analysis {

/// Measured sizes, both included.
struct SizeSpan {
  std::int64_t from = 0;
  std::int64_t to = 0;
};

/// If an interval's relative width exceeds this, only the lower end of the gain is reported.
constexpr double vague_interval = 1;

/// How many times faster `method` is than `over`. `least` is 1 unless it wins at every size.
struct Gain {
  std::string method;
  std::string over;
  double least = 1;
  double most = 1;
  /// Set if the gain is over several methods of one idiom. It is then measured against the fastest
  /// of them at each size, and `over` is the one that comes closest overall.
  std::string idiom = {};
  /// Over the sizes with a clear gain: the largest relative error, and the lowest lower bound.
  double error = 0;
  double surely = HUGE_VAL;

  /// Updates `error` and `surely` with the interval of a size at which the gain is clear.
  void note_interval(const stats::Estimate& ratio) {
    error = std::max(error, ratio.relative_width());
    surely = std::min(surely, ratio.low);
  }
};

/// The sizes at which a method is clearly ahead of another, or behind it, by enough to matter.
struct Lead {
  std::vector<SizeSpan> sizes;
  Gain gain;
};

/// How one method compares with the short answer's `base`, size by size.
struct Standing {
  std::string method;
  std::optional<Lead> faster, slower;
  /// Of the other sizes, how many show the two to be close, and how many are too noisy to tell.
  int level = 0, open = 0;
};

/// The answer to the question as people ask it.
struct ShortAnswer {
  /// The method that all others are compared with: that of the first way, or the baseline.
  std::string base;
  std::vector<Standing> ways;
  /// Other advised methods, with the sizes at which they beat `base` and all of `ways`.
  std::vector<Lead> better;
  /// If `better` is empty: a method that looks faster, though its intervals leave that open.
  std::string unsure;
  /// If `ways` is empty: how each of the other methods compares with `base`.
  std::vector<Standing> rest;
  /// A method that needs a new data layout, with the sizes at which it beats all the others.
  std::optional<Lead> new_layout;
};

/// Sizes at which one method is the one to use.
struct Range {
  SizeSpan sizes;
  std::string method;
  Methods tied;
  /// Neither tied nor clearly slower.
  Methods unclear;
  /// The gain over the baseline if that is slower and of another idiom; else over the next idiom.
  std::optional<Gain> gain;
  /// What a method that needs a new data layout would gain over `method`.
  std::optional<Gain> new_layout;
};

/// One method for many sizes, and its largest time over that of the best method.
struct Compromise {
  SizeSpan sizes;
  std::string method;
  double worst_loss = 1;
  std::int64_t worst_bytes = 0;
};

/// When a method's set-up has paid for itself, against the fastest method that needs none.
struct BreakEven {
  struct Size {
    std::int64_t bytes = 0;
    std::string against;
    std::int64_t operations = 0;
  };

  std::string method;
  double setup_us = 0;
  /// The sizes at which the set-up pays for itself at all.
  std::vector<Size> sizes;
};

/// In bytes. Within a node, an eager message has to fit one fragment of shared memory.
constexpr std::int64_t largest_eager_in_a_node = 15'000;

/// Sizes at which a method beats one that does strictly less work.
struct Inversion {
  /// What the library most likely does badly there.
  enum class Cause { single_copy, protocol, unknown };

  SizeSpan sizes;
  size_t count = 0;
  /// At the worst of these sizes, `winner` is `factor` times as fast as `bound`.
  const results::Row *winner = nullptr, *bound = nullptr;
  stats::Estimate factor{1, 1, 1};
  Cause cause = Cause::unknown;
  /// Whether the MPI setting that avoids that cause would affect messages of this size and route.
  bool has_likely_remedy = false;
};

/// The advice for one series at one site.
struct Answer {
  Contest contest;
  /// Empty where there is no choice of methods.
  std::vector<Range> ranges;
  std::optional<Compromise> single;
  std::vector<BreakEven> break_evens;
  std::vector<Jump> jumps;
  std::set<std::string> warnings;
  std::optional<Inversion> inversion;
  /// Its `base` is empty if `ranges` is.
  ShortAnswer in_short;
};

/// Sizes at which no method is close to the best at every site.
struct Disagreement {
  SizeSpan sizes;
  /// The method to use at each of the Portability's sites.
  Methods methods;
};

/// One series over several sites.
struct Portability {
  SeriesKey series;
  std::vector<SiteKey> sites;
  std::vector<Disagreement> disagreements;
  /// The methods that lose least at their worst site.
  std::vector<Compromise> ranges;
  std::optional<Compromise> single;
  SizeLabels labels;
};

/// A performance guideline that a library breaks in one series.
struct Violation {
  std::string guideline;
  /// What a user may expect, in words.
  std::string expectation;
  SiteKey site;
  SeriesKey series;
  /// The sizes at which it is broken.
  std::vector<std::int64_t> sizes;
  /// At the worst of them, `row` takes `factor` times as long as it should.
  const results::Row* row = nullptr;
  double factor = 1;
  /// What it was measured against: another method, or so many messages of another size.
  const results::Row* rival = nullptr;
  std::int64_t repeats = 1;
  SizeLabels labels = {};
  const results::Declared* declared = nullptr;
  /// Or else the other tests whose times add up to less, and the key in which they differ.
  RowRefs steps = {};
  std::string key = {};
};

/// The `key` of a sweep whose values are the settings of imported launches, each in full.
constexpr auto settings_key = "settings";

/// The series of a benchmark that differ in one key.
struct KeySweep {
  /// The values that are best at one size, each with its fastest method.
  struct Best {
    std::int64_t bytes = 0;
    /// The fastest, then those that are not clearly behind.
    std::vector<std::string> values;
    /// Over the slowest value, if that is clear.
    std::optional<Gain> gain;
    std::int64_t asked_bytes = 0;
  };
  /// Consecutive values of the key for which one method is the one to use.
  struct Stretch {
    std::vector<std::string> values;
    std::string method;
  };
  struct Time {
    std::string value;
    double microseconds = 0;
  };

  SiteKey site;
  /// What the series share: their parameters, without the swept key.
  SeriesKey series;
  std::string key;
  std::vector<std::string> values;
  /// The key's other values, which are different jobs and so are not ranked against `values`.
  std::vector<std::string> other_jobs;
  /// The one method that the key matters to, if there is such.
  std::string method;
  std::vector<Best> best;
  /// Filled if `best` is empty and each value has one size: the time of its fastest method.
  std::vector<Time> times;
  /// Filled only if each value has one size, and there is a choice of methods.
  std::vector<Stretch> methods;
  /// The fewest launches that any of the values has.
  size_t launches = SIZE_MAX;
};

/// It points into the dataset that it was made from.
struct Advice {
  std::vector<Answer> answers;
  std::vector<Portability> portability;
  std::vector<Violation> violations;
  std::vector<KeySweep> sweeps;
};

}  // namespace mpibench::analysis
