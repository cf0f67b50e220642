#pragma once

#include <map>
#include <set>

#include "results/catalogue.hpp"
#include "results/import/tests.hpp"

namespace mpibench::results::import {

/// What the files don't say. 0 or empty where it is not known.
struct Circumstances {
  std::string system, mpi_library;
  std::int64_t ranks = 0, nodes = 0;
  std::string timestamp, tags;
  /// Added to each benchmark's name.
  std::string suffix;
  /// Where OSU's buffers were, as the key `memory` spells it.
  std::string memory;
  /// Starts each `run_id`.
  std::string id;
};

/// Makes result rows of OSU's and Intel's output. The nth table of each test is part of launch n.
class Importer {
 public:
  Importer(Circumstances given, const Catalogue& catalogue, WarningHandler warn)
      : given_(std::move(given)), catalogue_(catalogue), warn_(std::move(warn)) {}

  /// False if the text holds no output of either tool. Throws InputError.
  bool read(std::string_view text, const std::string& source);

  /// Launch by launch.
  std::vector<Row> rows() const;

 private:
  void add(const Listing& listing, const Test& test, const std::string& place);
  Row first_row(const Listing& listing, const Test& test, const std::string& place) const;

  Circumstances given_;
  const Catalogue& catalogue_;
  WarningHandler warn_;
  std::vector<Row> rows_;
  /// The number of the last launch for each row key and kind (tool, version and thread level).
  std::map<std::pair<std::string, RowKey>, int> launches_;
};

}  // namespace mpibench::results::import
