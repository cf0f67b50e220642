#pragma once

#include <bit>

#include "experiments/common/reduction.hpp"

namespace mpibench::experiments {

/// Elements from `first` on.
struct Run {
  int first;
  int count;
};

/// The workload of `allreduce`, with the helpers that its algorithms share.
struct AllreduceData : Allreduce {
  explicit AllreduceData(const Context& context)
      : Allreduce(context), sums(*this, {element, Op::sum, ranks}, source, result, {0, ranks}) {}

  Payload& payload() override { return sums; }

  std::byte* at(Array array, int index) const { return array.data() + bytes(index); }
  /// Block `index` of the vector, when that is cut into `blocks` near-equal ones. It may be empty.
  Run block(int index, int blocks) const {
    const auto start = [&](int64_t i) { return static_cast<int>(i * count / blocks); };
    return {start(index), start(index + 1) - start(index)};
  }

  /// Adds with the library's own loop, so that the algorithms differ only in their communication.
  void add(const std::byte* terms, std::byte* sum, int elements) const {
    MPI_Reduce_local(terms, sum, elements, type, MPI_SUM);
  }
  void exchange(int peer, const std::byte* from, int sent, std::byte* to, int received) const {
    MPI_Sendrecv(from, sent, type, peer, tag, to, received, type, peer, tag, comm,
                 MPI_STATUS_IGNORE);
  }

  /// Runs an algorithm for a power of two of ranks on any number: each extra rank hands its terms
  /// to a partner first, and gets the result last. `algorithm(terms)` leaves the sum in `result`;
  /// `terms` is `source`, or on a partner `result` itself.
  template <class Algorithm>
  void folded(Algorithm algorithm) const {
    if (ranks == 1) {
      std::memcpy(result.data(), source.data(), bytes(count));
    } else if (rank >= core) {
      MPI_Send(source.data(), count, type, rank - core, tag, comm);
      MPI_Recv(result.data(), count, type, rank - core, tag, comm, MPI_STATUS_IGNORE);
    } else if (rank + core < ranks) {
      MPI_Recv(result.data(), count, type, rank + core, tag, comm, MPI_STATUS_IGNORE);
      add(source.data(), result.data(), count);
      algorithm(result);
      MPI_Send(result.data(), count, type, rank + core, tag, comm);
    } else {
      algorithm(source);
    }
  }

  /// How many ranks run the algorithm in folded(): the largest power of two that fits.
  const int core = static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)));
  Reduction sums;
};

/// Room for another rank's terms.
struct Incoming {
  explicit Incoming(AllreduceData& d) : terms(d.memory.add_scratch(d.bytes(d.count))) {}

  Array terms;
};

}  // namespace mpibench::experiments
