#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "program/profile/recording.hpp"

// What the recorder knows of the program's datatypes and communicators.

namespace mpibench::record {

struct Type {
  std::int64_t size = 0;
  std::uint64_t shape = 0;
  bool derived = false;
  bool is_contiguous = true;
  /// Whether it has not been sent before.
  bool fresh = false;
};

class Types {
 public:
  Type of(MPI_Datatype handle, bool is_sent = false) {
    if (last_ == nullptr || last_->first != handle) look_up(handle);
    const Type known = last_->second;
    if (is_sent && known.fresh) last_->second.fresh = false;
    return known;
  }
  /// A freed handle may come back as another type.
  void forget(MPI_Datatype handle) {
    types_.erase(handle);
    last_ = nullptr;
  }
  const std::map<std::uint64_t, profile::Shape>& shapes() const { return shapes_; }

 private:
  void look_up(MPI_Datatype handle);
  Type describe(MPI_Datatype handle);

  std::unordered_map<MPI_Datatype, Type> types_;
  std::pair<const MPI_Datatype, Type>* last_ = nullptr;
  std::map<std::uint64_t, profile::Shape> shapes_;
  size_t shape_bytes_ = 0;
};

/// A communicator's ranks.
struct Members {
  /// The number of this rank, and of all. Both are 0 in an intercommunicator.
  int rank = 0, size = 0;
  /// Each peer's rank in MPI_COMM_WORLD. Empty if that is its own number.
  std::vector<int> in_world;
  /// The neighbours of a topology, in the order of a neighbourhood collective.
  std::vector<int> sources, destinations;

  /// Negative for no rank, any rank, or one of another job.
  int world_rank(int peer) const {
    if (peer < 0 || in_world.empty()) return peer;
    return peer < std::ssize(in_world) ? in_world[peer] : -1;
  }
};

class Communicators {
 public:
  using Shared = std::shared_ptr<const Members>;

  const Shared& of(MPI_Comm handle) {
    if (last_ == nullptr || last_->first != handle) look_up(handle);
    return last_->second;
  }
  void forget(MPI_Comm handle) {
    known_.erase(handle);
    last_ = nullptr;
  }

 private:
  void look_up(MPI_Comm handle);

  std::unordered_map<MPI_Comm, Shared> known_;
  const std::pair<const MPI_Comm, Shared>* last_ = nullptr;
};

}  // namespace mpibench::record
