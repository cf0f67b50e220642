#pragma once

#include "program/record/collective.hpp"

namespace mpibench::record::handlers {

// `form...` is empty for a blocking call, a request for a nonblocking one, and an info and a
// request for a persistent one.

void barrier(auto& call, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  if (call(comm, form...) && c.has_returned(form...)) c.synchronises();
}

void bcast(auto& call, void* buffer, auto count, MPI_Datatype type, int root, MPI_Comm comm,
           auto... form) {
  Collective c(call, comm);
  const Blocks one(buffer, count, c.type(type));
  if (!call(buffer, count, type, root, comm, form...) || !c.has_returned(form...)) return;
  call.look_for_pickle(buffer, one.bytes(0), type);
  c.moves(one, one.type(0));
}

void reduce(auto& call, const void* out, void* in, auto count, MPI_Datatype type, MPI_Op op,
            int root, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Type item = c.type(type);
  if (call(out, in, count, type, op, root, comm, form...) && c.has_returned(form...))
    c.reduces(count * item.size, item, type, op, false);
}

void allreduce(auto& call, const void* out, void* in, auto count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks result(in, count, c.type(type));
  if (call(out, in, count, type, op, comm, form...) && c.has_returned(form...))
    c.reduces_for_all(result, type, op, out);
}

void reduce_scatter(auto& call, const void* out, void* in, auto counts, MPI_Datatype type,
                    MPI_Op op, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks all(in, counts, c.type(type));
  if (call(out, in, counts, type, op, comm, form...) && c.has_returned(form...))
    c.reduces(all.total(c.members().size), all.type(0), type, op, out == MPI_IN_PLACE);
}

void gather(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
            MPI_Datatype type, int root, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks own =
      c.is_root(root) ? Blocks(in, count, c.type(type)) : Blocks(out, sent, c.type(sent_type));
  if (call(out, sent, sent_type, in, count, type, root, comm, form...) && c.has_returned(form...))
    c.moves(own, {});
}

void gatherv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto* counts,
             auto* starts, MPI_Datatype type, int root, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks own =
      c.is_root(root) ? Blocks(in, counts, c.type(type)) : Blocks(out, sent, c.type(sent_type));
  if (!call(out, sent, sent_type, in, counts, starts, type, root, comm, form...) ||
      !c.has_returned(form...))
    return;
  call.look_for_pickle(own.buffer, own.bytes(0), c.is_root(root) ? type : sent_type);
  c.moves(own, {});
}

void scatter(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
             MPI_Datatype type, int root, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks own =
      c.is_root(root) ? Blocks(out, sent, c.type(sent_type)) : Blocks(in, count, c.type(type));
  if (call(out, sent, sent_type, in, count, type, root, comm, form...) && c.has_returned(form...))
    c.is_root(root) ? c.scatters(own) : c.takes_chunk(own);
}

void scatterv(auto& call, const void* out, auto* counts, auto* starts, MPI_Datatype sent_type,
              void* in, auto count, MPI_Datatype type, int root, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks own =
      c.is_root(root) ? Blocks(out, counts, c.type(sent_type)) : Blocks(in, count, c.type(type));
  if (!call(out, counts, starts, sent_type, in, count, type, root, comm, form...) ||
      !c.has_returned(form...))
    return;
  call.look_for_pickle(own.buffer, own.bytes(0), c.is_root(root) ? sent_type : type);
  c.is_root(root) ? c.scatters(own) : c.takes_chunk(own);
}

void allgather(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
               MPI_Datatype type, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks all(in, count, c.type(type));
  const Type own = c.type(out == MPI_IN_PLACE ? type : sent_type);
  if (call(out, sent, sent_type, in, count, type, comm, form...) && c.has_returned(form...))
    c.moves(all, own, out == MPI_IN_PLACE);
}

void allgatherv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in,
                auto* counts, auto* starts, MPI_Datatype type, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks all(in, counts, c.type(type));
  const Type own = c.type(out == MPI_IN_PLACE ? type : sent_type);
  if (!call(out, sent, sent_type, in, counts, starts, type, comm, form...) ||
      !c.has_returned(form...))
    return;
  call.look_for_pickle(in, all.bytes(0), type);
  c.moves(all, own, out == MPI_IN_PLACE);
}

void alltoall(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
              MPI_Datatype type, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks to(out, sent, c.type(sent_type, out != MPI_IN_PLACE)), from(in, count, c.type(type));
  if (call(out, sent, sent_type, in, count, type, comm, form...) && c.has_returned(form...))
    c.swaps_with_all(to, from, out == MPI_IN_PLACE);
}

void alltoallv(auto& call, const void* out, auto* sent, auto* sent_starts, MPI_Datatype sent_type,
               void* in, auto* counts, auto* starts, MPI_Datatype type, MPI_Comm comm,
               auto... form) {
  Collective c(call, comm);
  const Blocks to(out, sent, c.type(sent_type, out != MPI_IN_PLACE)),
      from(in, counts, c.type(type));
  if (!call(out, sent, sent_starts, sent_type, in, counts, starts, type, comm, form...) ||
      !c.has_returned(form...))
    return;
  call.look_for_pickle(in, from.bytes(0), type);
  c.swaps_with_all(to, from, out == MPI_IN_PLACE);
}

void alltoallw(auto& call, const void* out, auto* sent, auto* sent_starts, auto* sent_types,
               void* in, auto* counts, auto* starts, auto* types, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const size_t ranks = c.members().size;
  const Blocks to(out, sent, sent_types, out != MPI_IN_PLACE ? ranks : 0, call.ledger.types),
      from(in, counts, types, ranks, call.ledger.types);
  if (call(out, sent, sent_starts, sent_types, in, counts, starts, types, comm, form...) &&
      c.has_returned(form...))
    c.swaps_with_all(to, from, out == MPI_IN_PLACE);
}

void neighbor_alltoall(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in,
                       auto count, MPI_Datatype type, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks to(out, sent, c.type(sent_type)), from(in, count, c.type(type));
  if (call(out, sent, sent_type, in, count, type, comm, form...) && c.has_returned(form...))
    c.swaps_with_neighbours(to, from);
}

void neighbor_allgatherv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in,
                         auto* counts, auto* starts, MPI_Datatype type, MPI_Comm comm,
                         auto... form) {
  Collective c(call, comm);
  const Blocks to(out, sent, c.type(sent_type)), from(in, counts, c.type(type));
  if (call(out, sent, sent_type, in, counts, starts, type, comm, form...) &&
      c.has_returned(form...))
    c.swaps_with_neighbours(to, from);
}

void neighbor_alltoallv(auto& call, const void* out, auto* sent, auto* sent_starts,
                        MPI_Datatype sent_type, void* in, auto* counts, auto* starts,
                        MPI_Datatype type, MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks to(out, sent, c.type(sent_type)), from(in, counts, c.type(type));
  if (call(out, sent, sent_starts, sent_type, in, counts, starts, type, comm, form...) &&
      c.has_returned(form...))
    c.swaps_with_neighbours(to, from);
}

void neighbor_alltoallw(auto& call, const void* out, auto* sent, auto* sent_starts,
                        auto* sent_types, void* in, auto* counts, auto* starts, auto* types,
                        MPI_Comm comm, auto... form) {
  Collective c(call, comm);
  const Blocks to(out, sent, sent_types, c.members().destinations.size(), call.ledger.types),
      from(in, counts, types, c.members().sources.size(), call.ledger.types);
  if (call(out, sent, sent_starts, sent_types, in, counts, starts, types, comm, form...) &&
      c.has_returned(form...))
    c.swaps_with_neighbours(to, from);
}

}  // namespace mpibench::record::handlers
