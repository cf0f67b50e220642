#include "experiments/datatype/workload.hpp"

#include "layout/prefix.hpp"

namespace mpibench::experiments {

measure::Trial LayoutData::part_of(std::string_view method, double share) {
  const auto type_of = [](const layout::Layout& layout) {
    return std::make_shared<mpi::Datatype>(layout::make_datatype(layout));
  };
  const auto sent = type_of(prefix_of(ends.sent, share));
  if (method == "mpi_pack") {
    const PackedBuffers& packed = buffers<PackedBuffers>(*this);
    return [this, sent, packed, received = type_of(prefix_of(ends.received, share))] {
      const auto room = static_cast<int>(bytes);
      int written = 0, read = 0;
      MPI_Pack(out.data(), 1, *sent, packed.out.data(), room, &written, comm);
      MPI_Unpack(packed.in.data(), room, &read, in.data(), 1, *received, comm);
    };
  }
  // One way is a part of a round trip and of an exchange alike. A receive takes a shorter message.
  return [this, sent, received = type_of(ends.received)] {
    if (leads) {
      MPI_Send(out.data(), 1, *sent, peer, tag, comm);
    } else {
      MPI_Recv(in.data(), 1, *received, peer, tag, comm, MPI_STATUS_IGNORE);
    }
  };
}

}  // namespace mpibench::experiments
