#pragma once

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/import/lines.hpp"
#include "results/params.hpp"

namespace mpibench::results::import {

// The first step of an import: the tables in a tool's output, as they are printed.

struct Reading {
  int line = 0;
  /// By column label, in lower case and without blanks: "size", "avglatency(us)".
  std::map<std::string, double> figures;
  /// Why it has no time, as in "time-out", or else that it failed the tool's own check.
  std::string gave_up = {};
  bool invalid = false;
};

/// A line at which a table lacks something.
struct Stray {
  enum class Kind : std::uint8_t { garbled, out_of_sequence, follows_a_gap, starts_a_table };
  int line = 0;
  Kind kind = Kind::garbled;
};

/// What a log says about how a program was started. 0 or empty where it doesn't.
struct Job {
  std::int64_t ranks = 0, nodes = 0, ranks_per_node = 0;
  /// Only if they are one or two.
  std::vector<std::string> hosts;
  /// The hosts in a line near the table, or in its label. They say little of a larger job.
  std::vector<std::string> named_pair;
  Pairs settings;
  /// The program's name, and the words after it.
  std::vector<std::string> command;

  /// Fills in the ranks or the nodes, where they follow from the other two counts.
  void derive_size();
};

struct Listing {
  /// "osu", "imb" or "nccl".
  std::string tool;
  std::string version;
  /// As the tool names it: "Allreduce Latency", "PingPong". Empty if the table has no title.
  std::string test;
  /// The line of its title, and the line at which the program's output starts.
  int line = 0, run = 0;
  /// What the lines above the table say, such as "datatype" and "pairs".
  Pairs facts;
  Job job;
  std::vector<Reading> readings;
  std::vector<Stray> strays;

  /// Empty if the lines don't say.
  std::string fact(const std::string& name) const;
};

/// Nothing unless the whole word is a number that a table may hold.
std::optional<double> figure_in(std::string_view word, std::chars_format format);

/// Reads the rows under a header, among whatever else a job printed.
class TableReader {
 public:
  /// OSU's sizes always double. Intel's may come from a file.
  enum class Sizes : std::uint8_t { doubling, rising };

  TableReader(std::vector<std::string> labels, Sizes sizes)
      : labels_(std::move(labels)), sizes_(sizes) {}

  /// Adds the line to the readings or the strays, if it looks like a row.
  void read(const Line& line, Listing& listing);

 private:
  std::optional<Reading> decode(const std::vector<std::string>& words, const Line& line) const;
  bool is_next(double from, double size) const;
  void accept(Reading reading, Listing& listing);

  std::vector<std::string> labels_;
  Sizes sizes_;
  std::optional<double> last_size_;
  /// The ratio of the last two sizes.
  double step_ = 2;
  /// The row before, if it was out of sequence.
  std::optional<Reading> suspect_;
  /// Whether other text came after the last row, and whether another table did.
  bool is_interrupted_ = false, is_over_ = false;
};

/// The tool of which this line is a title or a table's header. Empty for any other line.
std::string_view tool_heading(const Line& line);

std::vector<Listing> osu_listings(const std::vector<Line>& lines);
std::vector<Listing> imb_listings(const std::vector<Line>& lines);
/// One for each method: out of place, and in place.
std::vector<Listing> nccl_listings(const std::vector<Line>& lines);

}  // namespace mpibench::results::import
