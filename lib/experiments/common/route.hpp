#pragma once

#include <type_traits>

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

/// The buffers that kernels pack into, and those that MPI is given. Either may be on the device, or
/// pinned on the host. If they are not the same ones, messages are copied between them.
template <class ForKernels, class ForMpi>
struct Route {
  static constexpr bool copies = !std::is_same_v<ForKernels, ForMpi>;

  template <class Data>
  explicit Route(Data& d) : for_kernels(buffers<ForKernels>(d)), for_mpi(buffers<ForMpi>(d)) {}

  void copy_out(const device::Stream& stream, Block part) const {
    if (!copies) return;
    stream.copy(for_mpi.out.data() + part.offset, for_kernels.out.data() + part.offset, part.bytes);
  }
  void copy_in(const device::Stream& stream, Block part) const {
    if (!copies) return;
    stream.copy(for_kernels.in.data() + part.offset, for_mpi.in.data() + part.offset, part.bytes);
  }

  ForKernels for_kernels;
  ForMpi for_mpi;
};

}  // namespace mpibench::experiments
