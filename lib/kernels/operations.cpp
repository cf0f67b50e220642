#include "kernels/operations.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "layout/datatype.hpp"
#include "layout/pack/plain.hpp"
#include "layout/pack/tuned.hpp"
#include "mpibench/mpi.hpp"
#include "support/units.hpp"
#include "system/host.hpp"

namespace mpibench::kernels {
namespace {

using benchmark::State;
using layout::Layout;

layout::Bounds all_bounds(const std::vector<Case>& cases) {
  layout::Bounds all;
  for (const Case& one : cases) {
    all = hull(all, hull(one.ends.sent.true_bounds(), one.ends.received.true_bounds()));
  }
  return all;
}

int64_t largest_size(const std::vector<Case>& cases) {
  int64_t largest = 0;
  for (const Case& one : cases) largest = std::max(largest, one.ends.sent.size());
  return largest;
}

/// MPI_Pack and MPI_Unpack, in the form of our own packers.
class LibraryPacker {
 public:
  explicit LibraryPacker(const Layout& layout) : type_(layout::make_datatype_to_pack(layout)) {
    PMPI_Pack_size(1, type_, MPI_COMM_SELF, &bytes_);
    if (bytes_ != mpi::to_count(layout.size())) throw Skip("this library packs with a header");
  }

  void pack(const std::byte* buffer, std::byte* packed) const {
    int position = 0;
    MPI_Pack(buffer, 1, type_, packed, bytes_, &position, MPI_COMM_SELF);
  }
  void unpack(const std::byte* packed, std::byte* buffer) const {
    int position = 0;
    MPI_Unpack(packed, bytes_, &position, buffer, 1, type_, MPI_COMM_SELF);
  }

 private:
  mpi::Datatype type_;
  int bytes_ = 0;
};

template <class Visitor>
void for_each_block(const Layout& layout, const Bench& bench, Visitor visit) {
  int64_t at = 0;
  layout::walk(layout, [&](int64_t offset, int64_t bytes) {
    visit(bench.buffer.data() + offset, offset, bench.packed.data() + at, bytes);
    at += bytes;
  });
}

/// Times a copy between the two buffers. They differ in every byte before, and must agree after.
template <class Copy>
void time_copy(State& state, const Layout& layout, Bench& bench, Copy copy) {
  for_each_block(layout, bench, [](auto* block, int64_t offset, auto* packed, int64_t bytes) {
    fill_stream(block, bytes, {0, 0, offset + Layout::max_bytes}, 0);
    fill_opposite(packed, bytes, {0, 0, offset + Layout::max_bytes}, 0);
  });
  copy();
  bool agree = true;
  for_each_block(layout, bench, [&](auto* block, int64_t, auto* packed, int64_t bytes) {
    agree = agree && std::memcmp(block, packed, bytes) == 0;
  });
  if (!agree) {
    bench.found_wrong_data = true;
    return state.SkipWithError("wrong data");
  }
  for ([[maybe_unused]] auto iteration : state) {
    copy();
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * layout.size());
}

template <class Packer>
Packer ready_packer(const Layout& layout, Bench& bench) {
  Packer packer(layout);
  if constexpr (std::is_same_v<Packer, layout::TunedPacker>)
    packer.tune(bench.buffer.data(), bench.packed.data(), layout.size());
  return packer;
}

template <class Packer>
void pack(State& state, const Case& one, Bench& bench) {
  const auto packer = ready_packer<Packer>(one.ends.sent, bench);
  const auto copy = [&packer, from = bench.buffer.data(), to = bench.packed.data()] {
    packer.pack(from, to);
  };
  time_copy(state, one.ends.sent, bench, copy);
}

template <class Packer>
void unpack(State& state, const Case& one, Bench& bench) {
  const auto packer = ready_packer<Packer>(one.ends.received, bench);
  const auto copy = [&packer, from = bench.packed.data(), to = bench.buffer.data()] {
    packer.unpack(from, to);
  };
  time_copy(state, one.ends.received, bench, copy);
}

void copy_contiguous(State& state, const Case& one, Bench& bench) {
  const int64_t size = one.ends.sent.size();
  const std::byte* from = bench.buffer.array().data();  // at least as large as a received layout
  for ([[maybe_unused]] auto iteration : state) {
    std::memcpy(bench.packed.data(), from, size);
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * size);
}

void create_commit(State& state, const Case& one, Bench&) {
  layout::make_datatype(one.ends.sent);  // a Skip must come before the loop
  for ([[maybe_unused]] auto iteration : state) layout::make_datatype(one.ends.sent);
}

void plan_tuned(State& state, const Case& one, Bench&) {
  for ([[maybe_unused]] auto iteration : state) {
    layout::TunedPacker packer(one.ends.sent);
    benchmark::DoNotOptimize(packer);
  }
}

void try_styles(State& state, const Case& one, Bench& bench) {
  for ([[maybe_unused]] auto iteration : state)
    ready_packer<layout::TunedPacker>(one.ends.sent, bench);
}

struct Operation {
  const char* name;
  void (*time)(State&, const Case&, Bench&);
};

constexpr Operation operations[] = {
    {"mpi_pack", pack<LibraryPacker>},
    {"manual_pack", pack<layout::PlainPacker>},
    {"tuned_pack", pack<layout::TunedPacker>},
    {"mpi_unpack", unpack<LibraryPacker>},
    {"manual_unpack", unpack<layout::PlainPacker>},
    {"tuned_unpack", unpack<layout::TunedPacker>},
    {"memcpy", copy_contiguous},
    {"create_commit", create_commit},
    {"tuned_plan", plan_tuned},
    {"tuned_trial", try_styles},
};

}  // namespace

Bench::Bench(const std::vector<Case>& cases)
    : buffer(memory, all_bounds(cases)), packed(memory.add(largest_size(cases))) {
  const int64_t needed = memory.bytes_needed(0);
  if (needed > system::available_memory() || !memory.allocate(0)) {
    throw RunError(fmt::format("the layouts need {} of memory, which this node does not have",
                               format_bytes(needed)));
  }
}

void register_operations(const Case& one, Bench& bench) {
  for (const Operation& operation : operations) {
    const auto time = [&one, &bench, &operation](State& state) {
      try {
        operation.time(state, one, bench);
      } catch (const Skip& skip) {
        state.SkipWithError(skip.what());
      }
    };
    benchmark::RegisterBenchmark((one.name + '/' + operation.name).c_str(), time)
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace mpibench::kernels
