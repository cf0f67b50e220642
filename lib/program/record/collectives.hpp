#pragma once

#include <numeric>

#include "program/record/messages.hpp"

namespace mpibench::record::handlers {

/// A collective call that has returned. It reads only the arguments that count on this rank.
class Collective {
 public:
  Collective(const Event& event, Ledger& ledger, Traffic& traffic, MPI_Comm comm,
             MPI_Request request)
      : event_(event), ledger_(ledger), traffic_(traffic), request_(request) {
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_size(comm, &ranks);
    PMPI_Comm_rank(comm, &rank);
    is_known_ = is_inter == 0 && ranks > 1;
    if (!is_known_) traffic_.interrupt(ledger_.not_understood(event_), request_);
  }
  explicit operator bool() const { return is_known_; }

  [[gnu::always_inline]] Tally& book(Kind kind, std::int64_t bytes, Key key = {}) const {
    key.address = event_.address;
    key.call = static_cast<std::uint16_t>(event_.call);
    key.kind = kind;
    key.number = ranks;
    Tally& tally = ledger_.book(key, bytes, event_.seconds);
    traffic_.interrupt(tally, request_);
    return tally;
  }

  /// Records `count` items from each rank to another. Keeps the layout only if both ends use it.
  void moves(std::int64_t count, MPI_Datatype handle, bool at_both_ends,
             bool in_place = false) const {
    const Type type = ledger_.type(handle);
    book(Kind::collective, count * type.size,
         {.shape = type.derived && at_both_ends ? type.shape : 0, .in_place = in_place});
  }

  void reduces(std::int64_t count, MPI_Datatype handle, MPI_Op op, bool in_place) const {
    const std::array ops{MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_BAND,
                         MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR};
    static_assert(ops.size() == profile::reduction_ops.size());
    const auto index = static_cast<std::uint8_t>(std::ranges::find(ops, op) - ops.begin());
    const Type type = ledger_.type(handle);
    book(Kind::collective, count * type.size,
         {.shape = type.shape, .op = index, .in_place = in_place});
  }

  /// Records a scatter, on its root.
  void scatters(auto count_for, MPI_Datatype handle) const {
    const Type type = ledger_.type(handle);
    std::int64_t count = 0;
    for (int i = 0; i < ranks; ++i) count += count_for(i);
    Tally& tally =
        book(Kind::scatter, count * type.size / ranks, {.shape = type.derived ? type.shape : 0});
    for (int i = 0; i < ranks && tally.starting.count == 1; ++i)
      tally.parts.push_back({type.shape, count_for((rank + i) % ranks) * type.size});
  }

  std::int64_t sum(const auto* counts) const {
    return std::accumulate(counts, counts + ranks, std::int64_t{0});
  }
  std::int64_t mean(const auto* counts) const { return (sum(counts) + ranks - 1) / ranks; }

  int ranks = 0, rank = 0;

 private:
  const Event& event_;
  Ledger& ledger_;
  Traffic& traffic_;
  MPI_Request request_;
  bool is_known_ = false;
};

Collective made(auto& call, MPI_Comm comm, auto... request) {
  return {call, call.ledger, call.traffic, comm, started(request...)};
}

void barrier(auto& call, MPI_Comm comm, auto... request) {
  if (!call(comm, request...)) return;
  if (const auto c = made(call, comm, request...)) c.book(Kind::collective, 0);
}

void bcast(auto& call, void* buffer, auto count, MPI_Datatype type, int root, MPI_Comm comm,
           auto... request) {
  if (!call(buffer, count, type, root, comm, request...)) return;
  if (const auto c = made(call, comm, request...)) c.moves(count, type, true);
}

void reduce(auto& call, const void* out, void* in, auto count, MPI_Datatype type, MPI_Op op,
            int root, MPI_Comm comm, auto... request) {
  if (!call(out, in, count, type, op, root, comm, request...)) return;
  if (const auto c = made(call, comm, request...)) c.reduces(count, type, op, false);
}

void allreduce(auto& call, const void* out, void* in, auto count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm, auto... request) {
  if (!call(out, in, count, type, op, comm, request...)) return;
  if (const auto c = made(call, comm, request...)) c.reduces(count, type, op, out == MPI_IN_PLACE);
}

void reduce_scatter(auto& call, const void* out, void* in, auto* counts, MPI_Datatype type,
                    MPI_Op op, MPI_Comm comm, auto... request) {
  if (!call(out, in, counts, type, op, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.reduces(c.sum(counts), type, op, out == MPI_IN_PLACE);
}

void reduce_scatter_block(auto& call, const void* out, void* in, auto count, MPI_Datatype type,
                          MPI_Op op, MPI_Comm comm, auto... request) {
  if (!call(out, in, count, type, op, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.reduces(std::int64_t{count} * c.ranks, type, op, out == MPI_IN_PLACE);
}

void gather(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
            MPI_Datatype type, int root, MPI_Comm comm, auto... request) {
  if (!call(out, sent, sent_type, in, count, type, root, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.rank == root ? c.moves(count, type, false) : c.moves(sent, sent_type, false);
}

void gatherv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto* counts,
             auto* starts, MPI_Datatype type, int root, MPI_Comm comm, auto... request) {
  if (!call(out, sent, sent_type, in, counts, starts, type, root, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.rank == root ? c.moves(c.mean(counts), type, false) : c.moves(sent, sent_type, false);
}

void scatter(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
             MPI_Datatype type, int root, MPI_Comm comm, auto... request) {
  if (!call(out, sent, sent_type, in, count, type, root, comm, request...)) return;
  const auto c = made(call, comm, request...);
  if (c && c.rank == root) c.scatters([&](int) { return sent; }, sent_type);
  if (c && c.rank != root) c.book(Kind::scatter_part, count * call.ledger.type(type).size);
}

void scatterv(auto& call, const void* out, auto* counts, auto* starts, MPI_Datatype sent_type,
              void* in, auto count, MPI_Datatype type, int root, MPI_Comm comm, auto... request) {
  if (!call(out, counts, starts, sent_type, in, count, type, root, comm, request...)) return;
  const auto c = made(call, comm, request...);
  if (c && c.rank == root) c.scatters([&](int i) { return counts[i]; }, sent_type);
  if (c && c.rank != root) c.book(Kind::scatter_part, count * call.ledger.type(type).size);
}

void alltoall(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in, auto count,
              MPI_Datatype type, MPI_Comm comm, auto... request) {
  if (!call(out, sent, sent_type, in, count, type, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.moves(count, type, out == MPI_IN_PLACE || sent_type == type, out == MPI_IN_PLACE);
}

void allgatherv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, void* in,
                auto* counts, auto* starts, MPI_Datatype type, MPI_Comm comm, auto... request) {
  if (!call(out, sent, sent_type, in, counts, starts, type, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.moves(c.mean(counts), type, out == MPI_IN_PLACE || sent_type == type, out == MPI_IN_PLACE);
}

void alltoallv(auto& call, const void* out, auto* sent, auto* sent_starts, MPI_Datatype sent_type,
               void* in, auto* counts, auto* starts, MPI_Datatype type, MPI_Comm comm,
               auto... request) {
  if (!call(out, sent, sent_starts, sent_type, in, counts, starts, type, comm, request...)) return;
  if (const auto c = made(call, comm, request...))
    c.moves(c.mean(counts), type, out == MPI_IN_PLACE || sent_type == type, out == MPI_IN_PLACE);
}

void alltoallw(auto& call, const void* out, auto* sent, auto* sent_starts, auto* sent_types,
               void* in, auto* counts, auto* starts, auto* types, MPI_Comm comm, auto... request) {
  if (!call(out, sent, sent_starts, sent_types, in, counts, starts, types, comm, request...))
    return;
  const auto c = made(call, comm, request...);
  if (!c) return;
  std::int64_t bytes = 0;
  for (int i = 0; i < c.ranks; ++i)
    bytes += counts[i] > 0 ? counts[i] * call.ledger.type(types[i]).size : 0;
  c.book(Kind::collective, bytes / c.ranks, {.in_place = out == MPI_IN_PLACE});
}

}  // namespace mpibench::record::handlers
