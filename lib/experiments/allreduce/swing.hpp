#pragma once

#include "experiments/allreduce/swing_schedule.hpp"
#include "experiments/allreduce/workload.hpp"

namespace mpibench::experiments {

/// The blocks that change hands in one step, with neighbours merged.
struct Part {
  Part(const AllreduceData& d, const std::vector<int>& blocks) {
    for (const int index : blocks) {
      const Run block = d.block(index, d.core);
      if (block.count == 0) continue;
      const bool adjoins = !runs.empty() && runs.back().first + runs.back().count == block.first;
      (adjoins ? runs.back() : runs.emplace_back(Run{block.first, 0})).count += block.count;
      count += block.count;
    }
  }

  bool is_contiguous() const { return runs.size() <= 1; }
  int first() const { return runs.empty() ? 0 : runs.front().first; }

  std::vector<Run> runs;
  int count = 0;
  mpi::Datatype type;  // only ByDatatype uses it
};

// The ways to move a part. Each has:
//   exchange_packed(peer, out, from, in, to)  `in` arrives back to back, at `to`
//   exchange_in_place(peer, out, in)          within the result

/// With the blocks renumbered, every part is contiguous as it lies.
struct Contiguously {
  using Buffers = Incoming;
  static constexpr bool permuted = true;
  AllreduceData& d;

  void exchange_packed(int peer, const Part& out, Array from, const Part& in, std::byte* to) const {
    d.exchange(peer, d.at(from, out.first()), out.count, to, in.count);
  }
  void exchange_in_place(int peer, const Part& out, const Part& in) const {
    exchange_packed(peer, out, d.result, in, d.at(d.result, in.first()));
  }
};

struct ByDatatype {
  using Buffers = Incoming;
  static constexpr bool permuted = false;
  AllreduceData& d;

  void describe(Part& part) const {
    std::vector<int> counts, firsts;
    for (const Run& run : part.runs) {
      counts.push_back(run.count);
      firsts.push_back(run.first);
    }
    MPI_Type_indexed(static_cast<int>(counts.size()), counts.data(), firsts.data(), d.type,
                     part.type.out());
    MPI_Type_commit(part.type.out());
  }
  void exchange_packed(int peer, const Part& out, Array from, const Part& in, std::byte* to) const {
    MPI_Sendrecv(from.data(), 1, out.type, peer, tag, to, in.count, d.type, peer, tag, d.comm,
                 MPI_STATUS_IGNORE);
  }
  void exchange_in_place(int peer, const Part& out, const Part& in) const {
    MPI_Sendrecv(d.result.data(), 1, out.type, peer, tag, d.result.data(), 1, in.type, peer, tag,
                 d.comm, MPI_STATUS_IGNORE);
  }
};

struct ByPacking {
  static constexpr bool permuted = false;
  struct Buffers {
    explicit Buffers(AllreduceData& d)
        : scratch(buffers<Incoming>(d).terms), packed(d.memory.add_scratch(scratch.size())) {}
    Array scratch, packed;
  };

  AllreduceData& d;
  Buffers own = buffers<Buffers>(d);

  const std::byte* pack(const Part& part, Array from) const {
    if (part.is_contiguous()) return d.at(from, part.first());
    for (std::byte* to = own.packed.data(); const Run& run : part.runs) {
      std::memcpy(to, d.at(from, run.first), d.bytes(run.count));
      to += d.bytes(run.count);
    }
    return own.packed.data();
  }
  void exchange_packed(int peer, const Part& out, Array from, const Part& in, std::byte* to) const {
    d.exchange(peer, pack(out, from), out.count, to, in.count);
  }
  void exchange_in_place(int peer, const Part& out, const Part& in) const {
    if (in.is_contiguous())
      return exchange_packed(peer, out, d.result, in, d.at(d.result, in.first()));
    exchange_packed(peer, out, d.result, in, own.scratch.data());
    for (const std::byte* from = own.scratch.data(); const Run& run : in.runs) {
      std::memcpy(d.at(d.result, run.first), from, d.bytes(run.count));
      from += d.bytes(run.count);
    }
  }
};

struct ByBlocks {
  using Buffers = Incoming;
  static constexpr bool permuted = false;
  AllreduceData& d;
  std::vector<MPI_Request> requests = std::vector<MPI_Request>(d.core);

  void exchange_packed(int peer, const Part& out, Array from, const Part& in, std::byte* to) {
    int posted = 0;
    for (const Run& run : in.runs) {
      MPI_Irecv(to, run.count, d.type, peer, tag, d.comm, &requests[posted++]);
      to += d.bytes(run.count);
    }
    send_and_wait(peer, out, from, posted);
  }
  void exchange_in_place(int peer, const Part& out, const Part& in) {
    int posted = 0;
    for (const Run& run : in.runs) {
      MPI_Irecv(d.at(d.result, run.first), run.count, d.type, peer, tag, d.comm,
                &requests[posted++]);
    }
    send_and_wait(peer, out, d.result, posted);
  }
  void send_and_wait(int peer, const Part& out, Array from, int posted) {
    for (const Run& run : out.runs) {
      MPI_Isend(d.at(from, run.first), run.count, d.type, peer, tag, d.comm, &requests[posted++]);
    }
    MPI_Waitall(posted, requests.data(), MPI_STATUSES_IGNORE);
  }
};

/// Swing (De Sensi, Bonato, Saam and Hoefler, 2024): a reduce-scatter, then an allgather.
template <class Way>
class Swing {
 public:
  using Buffers = typename Way::Buffers;

  explicit Swing(AllreduceData& data) : d(data), way_{data} {
    if (d.rank >= d.core) return;
    for (const SwingStep& planned : swing_schedule(d.rank, d.core, Way::permuted)) {
      Step& step = steps_.emplace_back(Step{planned.peer, {d, planned.given}, {d, planned.kept}});
      if constexpr (requires { way_.describe(step.kept); }) {
        way_.describe(step.given);
        way_.describe(step.kept);
      }
    }
  }

  void run() {
    d.folded([&](Array terms) {
      for (const Step& step : steps_) {
        reduce(step, terms);
        terms = d.result;
      }
      for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        way_.exchange_in_place(step->peer, step->kept, step->given);
      }
    });
  }

 private:
  struct Step {
    int peer;
    Part given, kept;
  };

  /// One step: sums our `terms` and the peer's for the kept part, and stores that in the result.
  void reduce(const Step& step, Array terms) {
    const bool result_is_free = terms.data() != d.result.data();
    if (result_is_free && step.kept.is_contiguous()) {
      std::byte* sum = d.at(d.result, step.kept.first());
      way_.exchange_packed(step.peer, step.given, terms, step.kept, sum);
      return d.add(d.at(terms, step.kept.first()), sum, step.kept.count);
    }
    way_.exchange_packed(step.peer, step.given, terms, step.kept, scratch_.data());
    for (const std::byte* theirs = scratch_.data(); const Run& run : step.kept.runs) {
      std::byte* sum = d.at(d.result, run.first);
      if (result_is_free) std::memcpy(sum, d.at(terms, run.first), d.bytes(run.count));
      d.add(theirs, sum, run.count);
      theirs += d.bytes(run.count);
    }
  }

  AllreduceData& d;
  Array scratch_ = buffers<Incoming>(d).terms;
  Way way_;
  std::vector<Step> steps_;
};

}  // namespace mpibench::experiments
