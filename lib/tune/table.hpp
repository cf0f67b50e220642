#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What settings.toml says.
namespace mpibench::tune {

struct Setting {
  std::string name, transport;
  bool is_eager_limit = false;
  std::vector<std::string> values;
  std::optional<std::string> standard;
  std::map<std::string, std::string> in_a_list;
};

struct Collective {
  std::string operation, also;
  bool reduces = false;
  int rule_id = 0;
  /// Whether Open MPI's rules can tell its sizes apart, and whether they count every rank's block.
  bool by_size = false, size_counts_all_ranks = false;
  std::vector<std::string> mpich_algorithms;

  /// The size that Open MPI looks up for a point of these bytes.
  std::int64_t rule_size(std::int64_t bytes, int ranks) const {
    return size_counts_all_ranks ? bytes * ranks : bytes;
  }
  /// The variable that forces an algorithm in Open MPI, or with a suffix one of its parameters.
  std::string open_mpi_variable(const std::string& suffix = "") const;
  /// `suffix` is "INTRA_ALGORITHM" or "DEVICE_COLLECTIVE".
  std::string mpich_variable(const std::string& suffix = "INTRA_ALGORITHM") const;
};

constexpr const char* rules_switch = "OMPI_MCA_coll_tuned_use_dynamic_rules";
constexpr const char* rules_file = "OMPI_MCA_coll_tuned_dynamic_rules_filename";
/// Across nodes, Open MPI 5 asks this component before the one that follows the rules.
constexpr const char* han_priority = "OMPI_MCA_coll_han_priority";

struct Table {
  /// Without those of other libraries and versions.
  std::vector<Setting> settings;
  std::vector<Collective> collectives;

  /// Throws InputError if there is none.
  const Collective& collective(const std::string& operation) const;
  /// Every variable that `tune` may set.
  std::vector<std::string> variables() const;
};

const Table& table();

}  // namespace mpibench::tune
