#include "mpibench/pack.h"

#include <algorithm>
#include <new>

#include "layout/decode.hpp"
#include "layout/pack/kernels.hpp"
#include "layout/pack/tuned.hpp"

using mpibench::layout::Layout;

struct mpibench_packer {
  mpibench::layout::TunedPacker tuned;
  MPI_Count bytes;
};

namespace {

std::byte* bytes_at(void* address) { return static_cast<std::byte*>(address); }
const std::byte* bytes_at(const void* address) { return static_cast<const std::byte*>(address); }

}  // namespace

int mpibench_packer_create(MPI_Count count, MPI_Datatype type, mpibench_packer** packer) {
  *packer = nullptr;
  if (count < 0) return MPI_ERR_COUNT;
  if (type == MPI_DATATYPE_NULL) return MPI_ERR_TYPE;
  try {
    const Layout all(mpibench::layout::Contiguous{count, mpibench::layout::decode(type)});
    *packer = new mpibench_packer{mpibench::layout::TunedPacker(all), all.size()};
    return MPI_SUCCESS;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  } catch (const std::exception&) {
    return MPI_ERR_TYPE;
  }
}

void mpibench_packer_free(mpibench_packer* packer) { delete packer; }

void mpibench_packer_tune(mpibench_packer* packer, void* buffer, void* packed, MPI_Count room) {
  try {
    packer->tuned.tune(bytes_at(buffer), bytes_at(packed), room);
  } catch (const std::bad_alloc&) {
    packer->tuned.adopt(mpibench::layout::Style::usual);
  }
}

MPI_Count mpibench_packed_bytes(const mpibench_packer* packer) { return packer->bytes; }

void mpibench_pack(const mpibench_packer* packer, const void* buffer, void* packed) {
  packer->tuned.pack(bytes_at(buffer), bytes_at(packed));
}

void mpibench_unpack(const mpibench_packer* packer, const void* packed, void* buffer) {
  packer->tuned.unpack(bytes_at(packed), bytes_at(buffer));
}

void mpibench_pack_chunk(const mpibench_packer* packer, const void* buffer, void* chunk,
                         MPI_Count begin, MPI_Count end) {
  end = std::min(end, packer->bytes);
  if (0 <= begin && begin < end) packer->tuned.pack(bytes_at(buffer), bytes_at(chunk), begin, end);
}

void mpibench_unpack_chunk(const mpibench_packer* packer, const void* chunk, void* buffer,
                           MPI_Count begin, MPI_Count end) {
  end = std::min(end, packer->bytes);
  if (0 <= begin && begin < end)
    packer->tuned.unpack(bytes_at(chunk), bytes_at(buffer), begin, end);
}
