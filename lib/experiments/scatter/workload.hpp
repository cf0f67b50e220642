#pragma once

#include <optional>

#include "experiments/common/defects.hpp"
#include "experiments/common/described.hpp"
#include "experiments/common/kit.hpp"
#include "experiments/common/placed.hpp"
#include "layout/pack/tuned.hpp"

namespace mpibench::experiments {

struct ScatterData : Scatter, Described, KnownDefects {
  explicit ScatterData(const Context& context);

  void prepare() override;
  Payload& payload() override { return gathered_ ? static_cast<Payload&>(*gathered_) : parcels; }
  std::optional<Defect> defect(std::string_view method) const override;
  std::vector<Part> parts() const override;

  /// Calls `visit(receiver, offset)` for each receiver but the root.
  template <class Visit>
  void for_other_receivers(Visit visit) const {
    int64_t offset = sizes[0];
    for (int i = 1; i < receivers; offset += sizes[i++]) visit(i, offset);
  }

  void copy_chunk(int64_t offset, int64_t bytes, std::byte* to) const {
    if (packer_) return packer_->pack(source.data(), to, offset, offset + bytes);
    std::memcpy(to, source.data() + offset, bytes);
  }

  void copy_own_chunk() const { copy_chunk(0, chunk.size(), chunk.data()); }

  void receive_chunk() const {
    if (receives) MPI_Recv(chunk.data(), count, unit.type, root, tag, comm, MPI_STATUS_IGNORE);
  }

  bool even;
  int64_t last_start;
  /// The bytes of all chunks together.
  int64_t total_bytes;

 private:
  void place_items(int64_t total, int64_t before);

  /// With a `layout`: one item, and all of them.
  std::optional<layout::Layout> one_, all_;
  std::optional<layout::TunedPacker> packer_;
  std::optional<LayoutPayload> gathered_;
  mpi::Datatype spread_, dense_;
};

/// Room at the root for a copy of every chunk.
struct ChunkCopies {
  explicit ChunkCopies(ScatterData& d)
      : all(d.memory.add_scratch(d.rank == d.root ? d.total_bytes : 0)) {}

  Array all;
};

Value check_receivers(const Value& value);
TeamRequest scatter_team(const Value& parameters);

}  // namespace mpibench::experiments
