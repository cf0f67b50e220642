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

namespace mpibench::experiments {

struct Exchange : Layouts, Described {
  explicit Exchange(const Context& context)
      : Layouts(context),
        ends(read_ends(context.parameters, context.size)),

        chunk(context.parameters.at("chunk").size()),
        source(memory, ends.sent.true_bounds()),
        destination(memory, ends.received.true_bounds()),
        packed_out(memory.add_scratch(staging_bytes(context))),
        packed_in(memory.add_scratch(packed_out.size())),
        gathered(rank, peer, {source, std::bind_front(layout::walk, ends.sent)},
                 {destination, std::bind_front(layout::walk, ends.received)}) {
    profile.bytes = bytes = ends.sent.size();
    out = source.origin();
    in = destination.origin();
    parcels.sends(packed_out, {rank});
    parcels.receives(packed_in, {peer});
    if (context.runs_any({"copy_2d"})) slots = Slots(memory, bytes);
    if (context.runs_any({"copy_2d_device"})) near = {memory.add(bytes), memory.add(bytes)};
    if (context.runs_any({"staged"}) && device::is_on_device(memory.space()))
      spans = {memory.add_scratch(source.array().size()),
               memory.add_scratch(destination.array().size())};
    memory.expect(LayoutPayload::window_for(bytes));
    const bool packs =
        context.runs_any({"manual", "manual_tuned", "pipelined", "per_block", "staged"});
    for (const layout::Layout& end : {ends.sent, ends.received})
      memory.expect(planning_bytes(end, packs));
  }

  int64_t staging_bytes(const Context& context) const {
    if (context.runs_any({"mpi_pack", "manual", "manual_tuned", "contiguous", "staged"}))
      return ends.sent.size();
    return context.runs_any({"pipelined"}) ? std::min(2 * chunk, ends.sent.size()) : 0;
  }

  /// For the index lists of the packers and of the library's datatypes.
  static int64_t planning_bytes(const layout::Layout& end, bool packs) {
    constexpr int64_t per_entry = 128;
    const layout::Pattern pattern = layout::normalise(end);
    const bool listed = packs && layout::PlainPacker::needs_block_list(end);
    return checked_multiply(listed ? pattern.runs : layout::entries(pattern), per_entry);
  }

  Payload& payload() override { return gathered; }
  std::optional<Defect> defect(std::string_view method) const override {
    if (!method.starts_with("datatype") && method != "persistent" && method != "mpi_pack")
      return std::nullopt;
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
  Placed source, destination;
  Array packed_out, packed_in;
  LayoutPayload gathered;
  Slots slots;
  /// Sent and received: packed, beside the arrays; and the arrays, on the host.
  std::array<Array, 2> near, spans;
};

}  // namespace mpibench::experiments
