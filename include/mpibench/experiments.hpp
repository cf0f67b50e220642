#pragma once

#include <vector>

#include "mpibench/collective.hpp"
#include "mpibench/halo.hpp"
#include "mpibench/migrate.hpp"
#include "mpibench/mpi.hpp"
#include "mpibench/neighbors.hpp"
#include "mpibench/rma.hpp"
#include "mpibench/tagged.hpp"
#include "mpibench/transpose.hpp"
#include "mpibench/unknown_size.hpp"
#include "mpibench/workload.hpp"

namespace mpibench {

// The workloads of the built-in experiments. docs/reference/experiments/ describes each.

/// Methods send `out` and receive into `in`.
struct Latency : RoundTrip {
  static constexpr auto experiment = "latency";
  explicit Latency(const Context& context);

  Array out, in;
  mpi::Bytes message;
};

/// An iteration is a window of messages; an operation is one of them. Methods have run_window(),
/// which sends each of `out` and receives into each of `in`.
struct Bandwidth : Paired {
  static constexpr auto experiment = "bandwidth";
  explicit Bandwidth(const Context& context);

  /// With one direction, the clock runs until the receiver confirms that it has everything.
  template <class Code>
  void iterate(Code& method) {
    method.run_window();
    if (both_ways) return;
    char done = 0;
    if (leads) {
      MPI_Recv(&done, 1, MPI_CHAR, peer, tag + 1, comm, MPI_STATUS_IGNORE);
    } else {
      MPI_Send(&done, 1, MPI_CHAR, peer, tag + 1, comm);
    }
  }

  const int window;
  const bool both_ways;
  const int sends, receives;
  mpi::Bytes message;
  std::vector<Array> out, in;
};

/// Each rank sends to the next, and with `direction = "both"` to the one before too. Methods have
/// run(), which sends and receives along every leg.
struct Chain : Workload {
  static constexpr auto experiment = "chain";
  explicit Chain(const Context& context);

  struct Leg {
    int to, from, tag;
    Array out, in;
  };

  mpi::Bytes message;
  std::vector<Leg> legs;
};

/// One pair of hosts. Methods have run(), which does the `test` once, from `out` to the peer's
/// `in`.
struct Links : Paired {
  static constexpr auto experiment = "links";
  explicit Links(const Context& context);

  enum class Test {
    pairs,      // a round trip
    bisection,  // one message each way, at once
    bandwidth,  // a window from the leader, which then waits until the peer has it
    two_way,    // a window each way, at once
  };
  /// The messages of a window, as in osu_bw.
  static constexpr int window = 64;

  const Test test;
  mpi::Bytes message;
  Array out, in;
};

/// One of several arrays that travel together.
struct Field {
  const Element* element;
  int count;
  Array out, in;

  MPI_Datatype type() const { return element->type; }
  int64_t bytes() const { return int64_t{count} * element->size; }
};

/// Methods send each field's `out`, and receive into each field's `in`.
struct Fields : RoundTrip {
  static constexpr auto experiment = "fields";
  using RoundTrip::RoundTrip;

  std::vector<Field> fields;
};

/// Methods send the bytes that one layout picks at `out`, and receive into another layout at `in`.
struct Layouts : RoundTrip {
  static constexpr auto experiment = "datatype";
  using RoundTrip::RoundTrip;

  enum class End { sender, receiver };
  /// A committed datatype for that end. The message is one item of it.
  virtual mpi::Datatype datatype(End end) const = 0;
  /// The blocks of bytes at that end, in the message's order.
  virtual std::vector<Block> blocks(End end) const = 0;

  /// The offsets of the datatypes and blocks count from the data() of these arrays.
  Array out, in;
  int64_t bytes = 0;
};

/// Methods send the elements that the layout picks from a section of `array`, which arrive side by
/// side in `in`.
struct ArraySection : RoundTrip {
  static constexpr auto experiment = "section";
  using RoundTrip::RoundTrip;

  /// The bytes to send, in the message's order. Offsets count from array.data().
  virtual std::vector<Block> blocks() const = 0;
  /// The receiving end, which is the same for all methods.
  void receive() const { MPI_Recv(in.data(), count, type, peer, tag, comm, MPI_STATUS_IGNORE); }

  Array array, in;
  /// The elements of the message.
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
};

/// Methods deal `source` out from the root: each receiver in turn gets its next `sizes` bytes, in
/// `chunk`. Receiver i is the i-th rank from the root on; the root is receiver 0.
struct Scatter : Workload {
  static constexpr auto experiment = "scatter";
  using Workload::Workload;

  int rank_of(int receiver) const { return (root + receiver) % ranks; }
  int count_of(int receiver) const { return static_cast<int>(sizes[receiver] / unit.bytes); }

  /// The address in `source` of the chunk that comes after `bytes` bytes of earlier chunks.
  std::byte* source_at(int64_t bytes) const {
    return source.data() + (extent == unit.bytes ? bytes : bytes / unit.bytes * extent);
  }

  int root = 0, receivers = 0;
  /// This rank's number as a receiver, if it is one.
  int place = 0;
  bool receives = false;
  /// The bytes of each receiver's chunk. Empty except on the root.
  std::vector<int64_t> sizes;
  /// The datatype that chunks are counted and received in.
  mpi::Unit unit = {};
  /// The datatype that the root sends. With a `layout`, its items lie `extent` bytes apart.
  MPI_Datatype item = MPI_DATATYPE_NULL;
  int64_t extent = 0;
  int count = 0;
  Array source, chunk;
};

/// Methods sum `source` over all ranks into `result`, and leave the source as it is.
struct Allreduce : Workload {
  static constexpr auto experiment = "allreduce";
  explicit Allreduce(const Context& context);

  int64_t bytes(int elements) const { return int64_t{elements} * element.size; }

  const Element& element;
  const MPI_Datatype type;
  const int count;
  Array source, result;
};

/// Methods reduce each of `sources` over all ranks into the same place of `results`.
struct Reductions : Workload {
  static constexpr auto experiment = "reductions";
  using Workload::Workload;

  int calls = 0;
  /// The arguments of each call.
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_SUM;
  std::vector<Array> sources, results;
};

}  // namespace mpibench
