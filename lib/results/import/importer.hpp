#pragma once

#include <map>

#include "results/catalogue.hpp"
#include "results/import/copies.hpp"
#include "results/import/remarks.hpp"
#include "results/import/tests.hpp"
#include "results/import/unmatched.hpp"
#include "results/row.hpp"

namespace mpibench::results::import {

/// What the files don't say. 0 or empty where it is not known.
struct Circumstances {
  std::string system, mpi_library;
  std::int64_t ranks = 0, nodes = 0;
  /// The nodes of the tests on two ranks.
  std::int64_t pair_nodes = 0;
  std::string timestamp, tags;
  /// Added to each benchmark's name.
  std::string suffix;
  /// Where OSU's buffers were, as the key `memory` spells it.
  std::string memory;
  /// Starts each `run_id`.
  std::string id;
};

/// Makes result rows of other tools' output. The nth table of each test is part of launch n,
/// whatever the size of its job.
class Importer {
 public:
  Importer(Circumstances given, const Catalogue& catalogue, Remarks& remarks)
      : given_(std::move(given)), catalogue_(catalogue), remarks_(remarks) {}

  /// False if the text holds no table of any tool. Throws InputError.
  bool read(std::string_view text, const Source& source);

  /// After the last log. Names the commands whose tables were in none of them.
  void finish();

  /// Launch by launch.
  std::vector<const Row*> rows() const;

 private:
  Test test_in(const Listing& listing, const Source& source) const;
  void add(const Listing& listing, const Test& test, Row first);
  void add_failed(const Listing& listing, const Source& source, const std::string& note);
  void add_failed(const Start& start);
  Row first_row(const Listing& listing, const Test& test) const;
  void place(Row& row, const Listing& listing, const Test& test, const std::string& where);

  Circumstances given_;
  const Catalogue& catalogue_;
  Remarks& remarks_;
  Copies copies_;
  /// The commands of the logs that have no table, and the tables that have no command.
  Unmatched elsewhere_;
  std::vector<Row> rows_;
  /// The number of the last launch for each row key and kind. Launches of a kind share the tool,
  /// its version, the thread level and the settings. A key without ranks stands for whole jobs of
  /// any size.
  std::map<std::pair<std::uint64_t, RowKey>, int> launches_;
};

}  // namespace mpibench::results::import
