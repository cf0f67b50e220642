#pragma once

#include <vector>

#include "mpibench/workload.hpp"

namespace mpibench {

/// Methods have run(), which sends each of `sends` from `out`, and receives each of `receives` into
/// `in`. A method that receives elsewhere has an Array `arrived`, and a payload() of its own.
struct Neighbors : Workload {
  static constexpr auto experiment = "neighbors";

  struct Message {
    /// The rank at the other end. It may be this rank itself.
    int rank;
    /// The same at both ends, and unique among the messages from one rank to another.
    int tag;
    /// Its bytes, and where they start in `out` or `in`.
    int count, start;
  };
  /// The messages of one peer lie side by side. These are the bytes of each peer, and their start.
  struct Peers {
    std::vector<int> ranks, counts, starts;

    int size() const { return static_cast<int>(ranks.size()); }
  };

  /// An operation ends when what arrived has been read. Otherwise a method would be spared the
  /// transfer, if it left the data in the sender's cache.
  template <class Code>
  void iterate(Code& method) {
    method.run();
    if constexpr (requires { method.arrived; }) {
      read(method.arrived);
    } else {
      read(in);
    }
  }

  /// A payload that is sent from one array and received into another, in place of `out` and `in`.
  Parcels payload_in(Array sent, Array received) const;

  std::vector<Message> sends, receives;
  Peers destinations, sources;
  Array out, in;

 protected:
  using Workload::Workload;

 private:
  static void read(Array array);
};

}  // namespace mpibench
