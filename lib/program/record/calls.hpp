#pragma once

#include <cstdint>

// Every call that is wrapped.
//   KNOWN(name, Fortran's name, arguments, handler, forms): its call site matters
//   TIMED(name, arguments, handler, forms)
// LARGE says that MPI-4 has a second form, for large counts.
// clang-format off
#define MPIBENCH_RECORDED_CALLS(KNOWN, TIMED) \
  KNOWN(Send, send, 6, send, LARGE) \
  KNOWN(Ssend, ssend, 6, send, LARGE) \
  KNOWN(Rsend, rsend, 6, send, LARGE) \
  KNOWN(Bsend, bsend, 6, send, LARGE) \
  KNOWN(Isend, isend, 7, send, LARGE) \
  KNOWN(Issend, issend, 7, send, LARGE) \
  KNOWN(Irsend, irsend, 7, send, LARGE) \
  KNOWN(Ibsend, ibsend, 7, send, LARGE) \
  KNOWN(Recv, recv, 7, recv, LARGE) \
  KNOWN(Irecv, irecv, 7, irecv, LARGE) \
  KNOWN(Mrecv, mrecv, 5, mrecv, LARGE) \
  KNOWN(Imrecv, imrecv, 5, imrecv, LARGE) \
  KNOWN(Sendrecv, sendrecv, 12, sendrecv, LARGE) \
  KNOWN(Sendrecv_replace, sendrecv_replace, 9, sendrecv_replace, LARGE) \
  KNOWN(Send_init, send_init, 7, prepare<true>, LARGE) \
  KNOWN(Ssend_init, ssend_init, 7, prepare<true>, LARGE) \
  KNOWN(Recv_init, recv_init, 7, prepare<false>, LARGE) \
  KNOWN(Start, start, 1, start, SMALL) \
  KNOWN(Startall, startall, 2, startall, SMALL) \
  KNOWN(Request_free, request_free, 1, request_free, SMALL) \
  KNOWN(Probe, probe, 4, probe, SMALL) \
  KNOWN(Mprobe, mprobe, 5, probe, SMALL) \
  KNOWN(Iprobe, iprobe, 5, iprobe, SMALL) \
  KNOWN(Improbe, improbe, 6, iprobe, SMALL) \
  KNOWN(Wait, wait, 2, wait, SMALL) \
  KNOWN(Waitall, waitall, 3, waitall, SMALL) \
  KNOWN(Waitany, waitany, 4, waitany, SMALL) \
  KNOWN(Waitsome, waitsome, 5, some, SMALL) \
  KNOWN(Test, test, 3, test, SMALL) \
  KNOWN(Testall, testall, 4, testall, SMALL) \
  KNOWN(Testany, testany, 5, testany, SMALL) \
  KNOWN(Testsome, testsome, 5, some, SMALL) \
  KNOWN(Pack, pack, 7, pack, LARGE) \
  KNOWN(Unpack, unpack, 7, unpack, LARGE) \
  KNOWN(Type_commit, type_commit, 1, renew_type, SMALL) \
  KNOWN(Type_free, type_free, 1, renew_type, SMALL) \
  KNOWN(Barrier, barrier, 1, barrier, SMALL) \
  KNOWN(Ibarrier, ibarrier, 2, barrier, SMALL) \
  KNOWN(Bcast, bcast, 5, bcast, LARGE) \
  KNOWN(Ibcast, ibcast, 6, bcast, LARGE) \
  KNOWN(Reduce, reduce, 7, reduce, LARGE) \
  KNOWN(Ireduce, ireduce, 8, reduce, LARGE) \
  KNOWN(Allreduce, allreduce, 6, allreduce, LARGE) \
  KNOWN(Iallreduce, iallreduce, 7, allreduce, LARGE) \
  KNOWN(Scan, scan, 6, allreduce, LARGE) \
  KNOWN(Iscan, iscan, 7, allreduce, LARGE) \
  KNOWN(Reduce_scatter, reduce_scatter, 6, reduce_scatter, LARGE) \
  KNOWN(Ireduce_scatter, ireduce_scatter, 7, reduce_scatter, LARGE) \
  KNOWN(Reduce_scatter_block, reduce_scatter_block, 6, reduce_scatter_block, LARGE) \
  KNOWN(Ireduce_scatter_block, ireduce_scatter_block, 7, reduce_scatter_block, LARGE) \
  KNOWN(Gather, gather, 8, gather, LARGE) \
  KNOWN(Igather, igather, 9, gather, LARGE) \
  KNOWN(Gatherv, gatherv, 9, gatherv, LARGE) \
  KNOWN(Igatherv, igatherv, 10, gatherv, LARGE) \
  KNOWN(Scatter, scatter, 8, scatter, LARGE) \
  KNOWN(Iscatter, iscatter, 9, scatter, LARGE) \
  KNOWN(Scatterv, scatterv, 9, scatterv, LARGE) \
  KNOWN(Iscatterv, iscatterv, 10, scatterv, LARGE) \
  KNOWN(Allgather, allgather, 7, alltoall, LARGE) \
  KNOWN(Iallgather, iallgather, 8, alltoall, LARGE) \
  KNOWN(Allgatherv, allgatherv, 8, allgatherv, LARGE) \
  KNOWN(Iallgatherv, iallgatherv, 9, allgatherv, LARGE) \
  KNOWN(Alltoall, alltoall, 7, alltoall, LARGE) \
  KNOWN(Ialltoall, ialltoall, 8, alltoall, LARGE) \
  KNOWN(Alltoallv, alltoallv, 9, alltoallv, LARGE) \
  KNOWN(Ialltoallv, ialltoallv, 10, alltoallv, LARGE) \
  KNOWN(Alltoallw, alltoallw, 9, alltoallw, LARGE) \
  KNOWN(Ialltoallw, ialltoallw, 10, alltoallw, LARGE) \
  TIMED(Type_contiguous, 3, make_type, LARGE) \
  TIMED(Type_vector, 5, make_type, LARGE) \
  TIMED(Type_create_hvector, 5, make_type, LARGE) \
  TIMED(Type_indexed, 5, make_type, LARGE) \
  TIMED(Type_create_hindexed, 5, make_type, LARGE) \
  TIMED(Type_create_indexed_block, 5, make_type, LARGE) \
  TIMED(Type_create_struct, 5, make_type, LARGE) \
  TIMED(Type_create_subarray, 7, make_type, LARGE) \
  TIMED(Type_create_resized, 4, make_type, LARGE) \
  TIMED(Exscan, 6, other, LARGE) \
  TIMED(Iexscan, 7, other_request, LARGE) \
  TIMED(Rsend_init, 7, other_request, LARGE) \
  TIMED(Bsend_init, 7, other_request, LARGE) \
  TIMED(Neighbor_allgather, 7, other, LARGE) \
  TIMED(Ineighbor_allgather, 8, other_request, LARGE) \
  TIMED(Neighbor_allgatherv, 8, other, LARGE) \
  TIMED(Ineighbor_allgatherv, 9, other_request, LARGE) \
  TIMED(Neighbor_alltoall, 7, other, LARGE) \
  TIMED(Ineighbor_alltoall, 8, other_request, LARGE) \
  TIMED(Neighbor_alltoallv, 9, other, LARGE) \
  TIMED(Ineighbor_alltoallv, 10, other_request, LARGE) \
  TIMED(Neighbor_alltoallw, 9, other, LARGE) \
  TIMED(Ineighbor_alltoallw, 10, other_request, LARGE) \
  TIMED(Put, 8, other, LARGE) \
  TIMED(Get, 8, other, LARGE) \
  TIMED(Accumulate, 9, other, LARGE) \
  TIMED(Get_accumulate, 12, other, LARGE) \
  TIMED(Win_create, 6, other, LARGE) \
  TIMED(Win_allocate, 6, other, LARGE) \
  TIMED(Win_allocate_shared, 6, other, LARGE) \
  TIMED(Rput, 9, other_request, LARGE) \
  TIMED(Rget, 9, other_request, LARGE) \
  TIMED(Raccumulate, 10, other_request, LARGE) \
  TIMED(Comm_idup, 3, other_request, SMALL) \
  TIMED(Fetch_and_op, 7, other, SMALL) \
  TIMED(Compare_and_swap, 7, other, SMALL) \
  TIMED(Win_free, 1, other, SMALL) \
  TIMED(Win_fence, 2, other, SMALL) \
  TIMED(Win_lock, 4, other, SMALL) \
  TIMED(Win_unlock, 2, other, SMALL) \
  TIMED(Win_lock_all, 2, other, SMALL) \
  TIMED(Win_unlock_all, 1, other, SMALL) \
  TIMED(Win_flush, 2, other, SMALL) \
  TIMED(Win_flush_all, 1, other, SMALL) \
  TIMED(Win_flush_local, 2, other, SMALL) \
  TIMED(Win_flush_local_all, 1, other, SMALL) \
  TIMED(Win_post, 3, other, SMALL) \
  TIMED(Win_start, 3, other, SMALL) \
  TIMED(Win_complete, 1, other, SMALL) \
  TIMED(Win_wait, 1, other, SMALL) \
  TIMED(Comm_dup, 2, other, SMALL) \
  TIMED(Comm_split, 4, other, SMALL) \
  TIMED(Comm_split_type, 5, other, SMALL) \
  TIMED(Comm_create, 3, other, SMALL) \
  TIMED(Comm_create_group, 4, other, SMALL) \
  TIMED(Comm_free, 1, other, SMALL) \
  TIMED(Cart_create, 6, other, SMALL) \
  TIMED(Cart_sub, 3, other, SMALL) \
  TIMED(Dist_graph_create_adjacent, 10, other, SMALL) \
  TIMED(Dist_graph_create, 9, other, SMALL) \
  TIMED(Intercomm_create, 6, other, SMALL) \
  TIMED(Intercomm_merge, 3, other, SMALL) \
  TIMED(File_open, 5, other, SMALL) \
  TIMED(File_close, 1, other, SMALL) \
  TIMED(File_set_view, 6, other, SMALL) \
  TIMED(File_sync, 1, other, SMALL) \
  TIMED(File_read, 5, other, LARGE) \
  TIMED(File_read_all, 5, other, LARGE) \
  TIMED(File_read_at, 6, other, LARGE) \
  TIMED(File_read_at_all, 6, other, LARGE) \
  TIMED(File_write, 5, other, LARGE) \
  TIMED(File_write_all, 5, other, LARGE) \
  TIMED(File_write_at, 6, other, LARGE) \
  TIMED(File_write_at_all, 6, other, LARGE)
// clang-format on

namespace mpibench::record {

#define MPIBENCH_ENUMERATOR(name, ...) name,
enum class Call : std::uint16_t {
  MPIBENCH_RECORDED_CALLS(MPIBENCH_ENUMERATOR, MPIBENCH_ENUMERATOR) count
};
#undef MPIBENCH_ENUMERATOR

}  // namespace mpibench::record
