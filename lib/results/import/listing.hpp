#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/reader.hpp"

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

struct Listing {
  /// "osu" or "imb".
  std::string tool;
  std::string version;
  /// As the tool names it: "Allreduce Latency", "PingPong".
  std::string test;
  /// The line of its title, which several tables may share.
  int line = 0;
  /// What the lines above the table say, such as "datatype" and "pairs".
  Pairs facts;
  std::vector<Reading> readings;
};

struct Line {
  int number;
  std::string_view text;
  /// False at the end of a file that was cut off.
  bool is_whole;
};

/// Without the label that a launcher puts before each line, and without lines too long for a table.
std::vector<Line> lines_of(std::string_view text);

/// Reads the rows under a header, among whatever else a job printed.
class TableReader {
 public:
  /// OSU's sizes always double. Intel's may come from a file.
  enum class Sizes : std::uint8_t { doubling, rising };

  TableReader(std::vector<std::string> labels, Sizes sizes, const std::string& source,
              const WarningHandler& warn)
      : labels_(std::move(labels)), sizes_(sizes), source_(source), warn_(warn) {}

  /// Nothing for a line that is no row of this table.
  std::optional<Reading> read(const Line& line);

 private:
  std::optional<Reading> decode(const std::vector<std::string>& words, const Line& line) const;

  std::vector<std::string> labels_;
  Sizes sizes_;
  const std::string& source_;
  const WarningHandler& warn_;
  std::optional<double> last_size_;
};

std::vector<std::string> words_of(std::string_view text);

std::vector<Listing> osu_listings(const std::vector<Line>& lines, const std::string& source,
                                  const WarningHandler& warn);
std::vector<Listing> imb_listings(const std::vector<Line>& lines, const std::string& source,
                                  const WarningHandler& warn);

}  // namespace mpibench::results::import
