#ifndef MPIBENCH_PACK_H
#define MPIBENCH_PACK_H

/* The packer of the methods manual_tuned, pipelined and tuned, for C and C++ programs. Link to
 * mpibench::pack. It gives the bytes of the type map in order, as MPI_Pack does on one kind of
 * machine; send them as MPI_BYTE. Several threads may use one packer at once. */

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mpibench_packer mpibench_packer; /* NOLINT(modernize-use-using) */

/* Plans for `count` of a committed datatype, which may be freed afterwards. Returns MPI_SUCCESS;
 * or else MPI_ERR_TYPE, MPI_ERR_COUNT or MPI_ERR_NO_MEM, and sets *packer to NULL. */
int mpibench_packer_create(MPI_Count count, MPI_Datatype type, mpibench_packer** packer);
void mpibench_packer_free(mpibench_packer* packer);

/* Optional, and what the methods do at their set-up: tries several kernels on these buffers, and
 * keeps the fastest. It takes as long as some 40 packs and unpacks. `buffer` is written, with the
 * values that it has, so nothing else may use it or the packer meanwhile. `room` is the size of
 * `packed`; give that of a chunk if you pack in chunks. */
void mpibench_packer_tune(mpibench_packer* packer, void* buffer, void* packed, MPI_Count room);

MPI_Count mpibench_packed_bytes(const mpibench_packer* packer);

/* `buffer` is what MPI_Send would be given, and may be MPI_BOTTOM. Packing may read the gaps
 * between the type's first and last byte. Unpacking never writes to a gap. */
void mpibench_pack(const mpibench_packer* packer, const void* buffer, void* packed);
void mpibench_unpack(const mpibench_packer* packer, const void* packed, void* buffer);

/* The same for the packed bytes from `begin` up to `end`, which `chunk` holds alone. They may cut
 * through elements, and are cut off at mpibench_packed_bytes(). */
void mpibench_pack_chunk(const mpibench_packer* packer, const void* buffer, void* chunk,
                         MPI_Count begin, MPI_Count end);
void mpibench_unpack_chunk(const mpibench_packer* packer, const void* chunk, void* buffer,
                           MPI_Count begin, MPI_Count end);

#ifdef __cplusplus
}
#endif

#endif
