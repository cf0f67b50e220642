#pragma once

#include <algorithm>
#include <functional>

#include "experiments/common/defects.hpp"
#include "experiments/common/described.hpp"
#include "experiments/common/kit.hpp"
#include "experiments/common/pipeline.hpp"
#include "experiments/common/placed.hpp"
#include "experiments/datatype/ends.hpp"
#include "layout/datatype.hpp"
#include "layout/pack/plain.hpp"
#include "measure/patience.hpp"

namespace mpibench::experiments {

/// An estimate of the memory for one entry of the index lists in the packers and MPI's datatypes.
constexpr int64_t bytes_per_list_entry = 128;

struct LayoutData : Layouts, Described, KnownDefects, measure::Divisible {
  explicit LayoutData(const Context& context)
      : Layouts(context),
        ends(read_ends(context.parameters, context.size)),
        chunk(context.parameters.at("chunk").size()),
        has_device(uses_device(context.parameters)),
        source(memory, ends.sent.true_bounds()),
        destination(memory, ends.received.true_bounds()),
        gathered(rank, peer, {source, std::bind_front(layout::walk, ends.sent)},
                 {destination, std::bind_front(layout::walk, ends.received)}) {
    profile.bytes = bytes = ends.sent.size();
    out = source.origin();
    in = destination.origin();
    memory.expect(LayoutPayload::window_for(bytes));
    for (const layout::Layout& end : {ends.sent, ends.received})
      memory.expect(checked_multiply(layout::entries(normalise(end)), bytes_per_list_entry));
  }

  Payload& payload() override { return gathered; }
  bool divides(std::string_view method) const override {
    return method == "datatype" || method == "datatype_fresh" || method == "persistent" ||
           method == "mpi_pack";
  }
  measure::Trial part_of(std::string_view method, double share) override;
  std::optional<Defect> defect(std::string_view method) const override {
    if (!divides(method)) return std::nullopt;
    const std::optional<Defect> in_sending = defect_of_datatype(ends.sent);
    return in_sending ? in_sending : defect_of_datatype(ends.received);
  }
  std::vector<Part> parts() const override {
    if (ends.alike) return {{"", ends.sent}};
    return {{"sent", ends.sent}, {"received", ends.received}};
  }
  const layout::Layout& at(End end) const { return end == End::sender ? ends.sent : ends.received; }
  mpi::Datatype datatype(End end) const override { return layout::make_datatype(at(end)); }
  std::vector<Block> blocks(End end) const override { return block_list(normalise(at(end))); }

  Ends ends;
  int64_t chunk;
  /// At either end.
  bool has_device;
  Placed source, destination;
  LayoutPayload gathered;
};

/// Counts the memory for a list of every block, where a layout fits no loops.
struct BlockLists {
  explicit BlockLists(LayoutData& d) {
    for (const layout::Layout& end : {d.ends.sent, d.ends.received}) {
      if (!layout::PlainPacker::needs_block_list(end)) continue;
      const layout::Pattern pattern = normalise(end);
      const int64_t more = std::max<int64_t>(pattern.runs - layout::entries(pattern), 0);
      d.memory.expect(checked_multiply(more, bytes_per_list_entry));
    }
  }
};

/// The buffers that all packing methods share, and a packer's lists.
struct PackerBuffers : PackedBuffers {
  explicit PackerBuffers(LayoutData& d) : PackedBuffers(buffers<PackedBuffers>(d)) {
    buffers<BlockLists>(d);
  }
};

}  // namespace mpibench::experiments
