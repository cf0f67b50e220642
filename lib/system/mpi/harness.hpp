#pragma once

#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "mpibench/mpi.hpp"

namespace mpibench::mpi {

// The harness's own handles, which a profiler should not see.
struct HarnessCommTraits : CommTraits {
  static void free(MPI_Comm* comm) { PMPI_Comm_free(comm); }
};

using HarnessComm = Owner<HarnessCommTraits>;

/// A communicator for the harness's own traffic. Every call goes through PMPI_*, so a profiler
/// sees the workload alone. All members but rank() and size() are collective.
class Harness {
 public:
  /// A duplicate of `comm`.
  explicit Harness(MPI_Comm comm);

  /// The same ranks. Unlike a duplicate, it runs none of the callbacks that a program has attached.
  static Harness apart_from(MPI_Comm comm);

  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm comm() const { return comm_; }

  /// The ranks that give the same colour, in the order of their keys. No colour, no communicator.
  std::optional<Harness> split(std::optional<int> colour, int key) const;
  /// The ranks on this rank's node.
  Harness node() const;

  void barrier() const { PMPI_Barrier(comm_); }
  /// A barrier that sleeps, so that the ranks that wait leave the CPU to those that measure.
  void rest_until_all_arrive(std::chrono::nanoseconds least_nap = {}) const;

  void reduce(std::span<double> values, MPI_Op operation) const;
  double max(double value) const { return reduced(value, MPI_MAX); }
  double min(double value) const { return reduced(value, MPI_MIN); }
  double sum(double value) const { return reduced(value, MPI_SUM); }
  bool any(bool value) const { return max(value ? 1 : 0) > 0; }
  /// The sum over the ranks before this one.
  int sum_before(int value) const;
  int rank_of_max(double value) const;

  template <class T>
  T broadcast(T value, int root = 0) const {
    static_assert(std::is_trivially_copyable_v<T>);
    PMPI_Bcast(&value, sizeof value, MPI_BYTE, root, comm_);
    return value;
  }
  std::string broadcast(std::string text, int root = 0) const;
  /// The text of the lowest rank that has one.
  std::optional<std::string> first(const std::optional<std::string>& text) const;
  /// Every rank's text on rank 0, and nothing elsewhere.
  std::vector<std::string> gather(const std::string& text) const;

 private:
  explicit Harness(HarnessComm comm);
  double reduced(double value, MPI_Op operation) const;

  HarnessComm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace mpibench::mpi
