#pragma once

#include <memory>
#include <stdexcept>

#include "mpibench/pack.h"

namespace mpibench {

/// Owns a packer of pack.h, which describes the calls.
class Packer {
 public:
  explicit Packer(MPI_Datatype type, MPI_Count count = 1) {
    mpibench_packer* made = nullptr;
    if (mpibench_packer_create(count, type, &made) != MPI_SUCCESS)
      throw std::runtime_error("mpibench::Packer cannot take this datatype and count");
    packer_.reset(made);
  }

  void tune(void* buffer, void* packed, MPI_Count room) {
    mpibench_packer_tune(packer_.get(), buffer, packed, room);
  }
  MPI_Count bytes() const { return mpibench_packed_bytes(packer_.get()); }

  void pack(const void* buffer, void* packed) const {
    mpibench_pack(packer_.get(), buffer, packed);
  }
  void unpack(const void* packed, void* buffer) const {
    mpibench_unpack(packer_.get(), packed, buffer);
  }

  void pack(const void* buffer, void* chunk, MPI_Count begin, MPI_Count end) const {
    mpibench_pack_chunk(packer_.get(), buffer, chunk, begin, end);
  }
  void unpack(const void* chunk, void* buffer, MPI_Count begin, MPI_Count end) const {
    mpibench_unpack_chunk(packer_.get(), chunk, buffer, begin, end);
  }

 private:
  std::unique_ptr<mpibench_packer, void (*)(mpibench_packer*)> packer_{nullptr,
                                                                       mpibench_packer_free};
};

}  // namespace mpibench
