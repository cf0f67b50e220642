#pragma once

#include <stdexcept>

#include "results/import/listing.hpp"

namespace mpibench::results::import {

/// What one of the other tools' tests is in our terms.
struct Test {
  std::string benchmark, experiment, method;
  Pairs params;
  /// 0 where it takes all the ranks that there are, and the file doesn't say how many.
  std::int64_t ranks = 0;
  /// The ranks of its launch, if the file says.
  std::int64_t world_ranks = 0;
  /// How it still differs from our benchmark with these parameters, if it does.
  std::string remark = {};
  /// Its bus bandwidth over its size a second, if its experiment doesn't give that.
  std::optional<double> bus_factor = {};
  /// Whether the tool prints figures for it, though it says that they mean nothing.
  bool is_void = false;
};

/// Why a table is passed over.
struct Unknown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// With the key that the scenario `osu` or `imb` gives it. `memory` is where a GPU test's buffers
/// were, if the user says. Throws Unknown, and InputError.
Test test_of(const Listing& listing, const std::string& memory);
/// Old versions print no name, so that of the file may have to decide. `ranks` are the user's.
Test nccl_test(const Listing& listing, const std::string& file, std::int64_t ranks);

/// Whether a program of this name may have printed the table.
bool is_printed_by(const Listing& listing, const std::string& program);

/// The tables that the job's command should print, without rows. None if its program is unknown.
std::vector<Listing> tables_due_from(const Job& job);
bool is_nccl_test(const std::string& name);

}  // namespace mpibench::results::import
