#pragma once

#include <span>
#include <vector>

#include "mpibench/workload.hpp"

namespace mpibench {

/// Methods send each target the particles that leave for it, and append those that come to the
/// members' `arrived`. They have run(). No barrier parts one step from the next.
struct Migrate : Workload {
  static constexpr auto experiment = "migrate";

  /// One member of a particle, such as its mass, stored as an array over all particles.
  struct Member {
    int size;
    Array own, arrived;
  };

  /// The indices of the particles that go to targets[i] in this step.
  std::span<const int> leaving(int i) const { return lists_[step * targets.size() + i]; }
  /// Packs the particles that leave for targets[i], member by member. Returns the bytes packed.
  int gather(int i, std::byte* packed) const;

  /// Records that `particles` came from `source`. Returns the index in `arrived` for the first.
  int admit_from(int source, int particles);
  /// Calls admit_from() for a message that gather() packed, and copies its particles to `arrived`.
  void unpack(int source, const std::byte* packed, int bytes);

  /// Room for one message to each target, and one from each source.
  std::byte* out(int i) const { return packed_out_.data() + int64_t{i} * most_bytes; }
  std::byte* in(int i) const { return packed_in_.data() + int64_t{i} * most_bytes; }

  template <class Code>
  void iterate(Code& method) {
    arrivals_.clear();
    method.run();
  }

  std::vector<Member> members;
  int neighbors = 0;
  /// Whom this rank sends to, and who may send to it.
  std::vector<int> targets, sources;
  /// The bytes of one particle, and of the longest possible message.
  int particle_bytes = 0, most_bytes = 0;

 protected:
  using Workload::Workload;

  struct Arrival {
    int source, first, particles;
  };

  std::vector<std::vector<int>> lists_;
  std::vector<Arrival> arrivals_;
  Array packed_out_, packed_in_;
};

}  // namespace mpibench
