#pragma once

#include <boost/container/small_vector.hpp>
#include <tuple>

#include "program/record/traffic.hpp"

namespace mpibench::record::handlers {

// A handler takes an Invocation and the arguments of the MPI call. `request...` is empty for a
// blocking call, and one request for its nonblocking form. Handles are looked up before the call,
// since another thread may free them as soon as it has returned.

inline MPI_Request started() { return MPI_REQUEST_NULL; }
inline MPI_Request started(const MPI_Request* request) { return *request; }

/// For a call that names no peer.
inline Envelope envelope(Ledger& ledger, const void* buffer, std::int64_t count,
                         MPI_Datatype handle) {
  const Type type = ledger.types.of(handle);
  return {buffer, count * type.size, type};
}

inline Envelope envelope(Ledger& ledger, const void* buffer, std::int64_t count,
                         MPI_Datatype handle, int peer, int tag, MPI_Comm comm,
                         bool is_sent = false) {
  const Type type = ledger.types.of(handle, is_sent);
  const int world_peer = ledger.communicators.of(comm)->world_rank(peer);
  return {buffer, count * type.size, type, peer, world_peer, tag, comm, world_peer == ledger.rank};
}

Envelope outgoing(Ledger& ledger, auto... arguments) {
  return envelope(ledger, arguments..., true);
}

/// Stands in for MPI_STATUS_IGNORE, since the recorder needs the size of what was received.
class Status {
 public:
  explicit Status(MPI_Status* given) : used_(given == MPI_STATUS_IGNORE ? &own_ : given) {}
  Status(const Status&) = delete;
  Status& operator=(const Status&) = delete;

  MPI_Status* get() const { return used_; }

 private:
  MPI_Status own_{};
  MPI_Status* used_;
};

void other(auto& call, auto... arguments) {
  if (call(arguments...)) call.traffic.interrupt(call.ledger.not_understood(call));
}

void other_request(auto& call, auto... arguments) {
  const MPI_Request* request = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
  if (call(arguments...)) call.traffic.interrupt(call.ledger.not_understood(call), *request);
}

void send(auto& call, const void* buffer, auto count, MPI_Datatype type, int peer, int tag,
          MPI_Comm comm, auto... request) {
  const Envelope message = outgoing(call.ledger, buffer, count, type, peer, tag, comm);
  if (!call(buffer, count, type, peer, tag, comm, request...)) return;
  call.look_for_pickle(buffer, message.bytes, type);
  call.traffic.send(call, message, started(request...));
}

void recv(auto& call, void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
          MPI_Status* given) {
  const Status status(given);
  const Envelope room = envelope(call.ledger, buffer, count, type, peer, tag, comm);
  if (call(buffer, count, type, peer, tag, comm, status.get()))
    call.traffic.receive(call, room, *status.get());
}

void irecv(auto& call, void* buffer, auto count, MPI_Datatype type, int peer, int tag,
           MPI_Comm comm, MPI_Request* request) {
  const Envelope room = envelope(call.ledger, buffer, count, type, peer, tag, comm);
  if (call(buffer, count, type, peer, tag, comm, request)) call.traffic.post(call, room, *request);
}

void mrecv(auto& call, void* buffer, auto count, MPI_Datatype type, MPI_Message* message,
           MPI_Status* given) {
  const Status status(given);
  const Envelope room = envelope(call.ledger, buffer, count, type);
  if (!call(buffer, count, type, message, status.get())) return;
  call.look_for_pickle(buffer, room.bytes, type);
  call.traffic.receive(call, room, *status.get());
}

void imrecv(auto& call, void* buffer, auto count, MPI_Datatype type, MPI_Message* message,
            MPI_Request* request) {
  const Envelope room = envelope(call.ledger, buffer, count, type);
  if (call(buffer, count, type, message, request)) call.traffic.post(call, room, *request);
}

void sendrecv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, int to, int sent_tag,
              void* in, auto count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Status* given) {
  const Status status(given);
  const Envelope message = outgoing(call.ledger, out, sent, sent_type, to, sent_tag, comm),
                 room = envelope(call.ledger, in, count, type, from, tag, comm);
  if (call(out, sent, sent_type, to, sent_tag, in, count, type, from, tag, comm, status.get()))
    call.traffic.send_and_receive(call, message, room, *status.get());
}

void sendrecv_replace(auto& call, void* buffer, auto count, MPI_Datatype type, int to, int sent_tag,
                      int from, int tag, MPI_Comm comm, MPI_Status* given) {
  const Status status(given);
  const Envelope message = outgoing(call.ledger, buffer, count, type, to, sent_tag, comm),
                 room = envelope(call.ledger, buffer, count, type, from, tag, comm);
  if (call(buffer, count, type, to, sent_tag, from, tag, comm, status.get()))
    call.traffic.send_and_receive(call, message, room, *status.get());
}

void isendrecv(auto& call, const void* out, auto sent, MPI_Datatype sent_type, int to, int sent_tag,
               void* in, auto count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
               MPI_Request* request) {
  const Envelope message = outgoing(call.ledger, out, sent, sent_type, to, sent_tag, comm),
                 room = envelope(call.ledger, in, count, type, from, tag, comm);
  if (call(out, sent, sent_type, to, sent_tag, in, count, type, from, tag, comm, request))
    call.traffic.start_send_and_receive(call, message, room, *request);
}

void isendrecv_replace(auto& call, void* buffer, auto count, MPI_Datatype type, int to,
                       int sent_tag, int from, int tag, MPI_Comm comm, MPI_Request* request) {
  const Envelope message = outgoing(call.ledger, buffer, count, type, to, sent_tag, comm),
                 room = envelope(call.ledger, buffer, count, type, from, tag, comm);
  if (call(buffer, count, type, to, sent_tag, from, tag, comm, request))
    call.traffic.start_send_and_receive(call, message, room, *request);
}

void probe(auto& call, auto... arguments) {
  if (call(arguments...)) call.traffic.probe(call, true);
}

void iprobe(auto& call, int peer, int tag, MPI_Comm comm, int* found, auto... rest) {
  if (!call.from_anywhere(peer, tag, comm, found, rest...)) return;
  if (*found != 0) call.locate();
  call.traffic.probe(call, *found != 0);
}

template <bool sends>
void prepare(auto& call, auto buffer, auto count, MPI_Datatype type, int peer, int tag,
             MPI_Comm comm, MPI_Request* request) {
  const Envelope each = envelope(call.ledger, buffer, count, type, peer, tag, comm);
  if (!call(buffer, count, type, peer, tag, comm, request)) return;
  call.ledger.not_understood(call);
  call.traffic.prepare(*request, {each, sends});
}

void start(auto& call, MPI_Request* request) {
  if (call(request)) call.traffic.start(call, *request);
}

void startall(auto& call, int count, MPI_Request* requests) {
  if (!call(count, requests)) return;
  for (int i = 0; i < count; ++i) call.traffic.start(call.share(1.0 / count), requests[i]);
}

void request_free(auto& call, MPI_Request* request) {
  const MPI_Request freed = request != nullptr ? *request : MPI_REQUEST_NULL;
  if (!call(request)) return;
  call.ledger.not_understood(call);
  call.traffic.forget(call, freed);
}

/// The requests of a call that completes them, which overwrites their handles.
class Awaited {
 public:
  Awaited(int count, const MPI_Request* requests, int status_count, MPI_Status* given, bool ignored)
      : statuses(given) {
    if (requests != nullptr && count > 0) handles_.assign(requests, requests + count);
    if (!ignored) return;
    own_.resize(std::max(status_count, 1), boost::container::default_init);
    statuses = own_.data();
  }

  /// Records that the first `count` requests have completed, or those at `indices`.
  void book(auto& call, int count, const int* indices = nullptr) const {
    boost::container::small_vector<Completion, 16> done;
    for (int i = 0; i < count; ++i)
      done.push_back({handles_[indices != nullptr ? indices[i] : i], statuses + i});
    call.traffic.complete(call, {done.data(), done.size()});
  }

  MPI_Status* statuses;

 private:
  boost::container::small_vector<MPI_Request, 64> handles_;
  boost::container::small_vector<MPI_Status, 64> own_;
};

void wait(auto& call, MPI_Request* request, MPI_Status* status) {
  const Awaited one(1, request, 1, status, status == MPI_STATUS_IGNORE);
  if (call.from_anywhere(request, one.statuses)) one.book(call, 1);
}

void test(auto& call, MPI_Request* request, int* done, MPI_Status* status) {
  const Awaited one(1, request, 1, status, status == MPI_STATUS_IGNORE);
  if (call.from_anywhere(request, done, one.statuses)) one.book(call, *done != 0 ? 1 : 0);
}

/// It leaves the request as it is, for a wait to complete.
void peek(auto& call, MPI_Request request, int* done, MPI_Status* status) {
  if (call.from_anywhere(request, done, status)) call.traffic.complete(call, {});
}

void waitall(auto& call, int count, MPI_Request* requests, MPI_Status* statuses) {
  const Awaited all(count, requests, count, statuses, statuses == MPI_STATUSES_IGNORE);
  if (call.from_anywhere(count, requests, all.statuses)) all.book(call, count);
}

void testall(auto& call, int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  const Awaited all(count, requests, count, statuses, statuses == MPI_STATUSES_IGNORE);
  if (call.from_anywhere(count, requests, done, all.statuses))
    all.book(call, *done != 0 ? count : 0);
}

void waitany(auto& call, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const Awaited any(count, requests, 1, status, status == MPI_STATUS_IGNORE);
  if (call.from_anywhere(count, requests, index, any.statuses))
    any.book(call, *index >= 0 ? 1 : 0, index);
}

void testany(auto& call, int count, MPI_Request* requests, int* index, int* done,
             MPI_Status* status) {
  const Awaited any(count, requests, 1, status, status == MPI_STATUS_IGNORE);
  if (call.from_anywhere(count, requests, index, done, any.statuses))
    any.book(call, *done != 0 && *index >= 0 ? 1 : 0, index);
}

void some(auto& call, int count, MPI_Request* requests, int* done, int* indices,
          MPI_Status* statuses) {
  const Awaited all(count, requests, count, statuses, statuses == MPI_STATUSES_IGNORE);
  if (call.from_anywhere(count, requests, done, indices, all.statuses))
    all.book(call, *done, indices);
}

void pack(auto& call, const void* in, auto count, MPI_Datatype type, void* out, auto room,
          auto* position, MPI_Comm comm) {
  const bool is_first = position != nullptr && *position == 0;
  const Envelope packed = envelope(call.ledger, out, count, type);
  if (call(in, count, type, out, room, position, comm)) call.traffic.pack(call, packed, is_first);
}

void unpack(auto& call, const void* in, auto size, auto* position, void* out, auto count,
            MPI_Datatype type, MPI_Comm comm) {
  const std::int64_t bytes = count * call.ledger.types.of(type).size;
  if (call(in, size, position, out, count, type, comm))
    call.ledger.book(call.key(Kind::unpacking), bytes, call.seconds);
}

void make_type(auto& call, auto... arguments) {
  if (call.from_anywhere(arguments...)) call.traffic.make_type(call);
}

/// Forgets the handle first, since another thread may be given it as soon as it is free.
void renew_type(auto& call, MPI_Datatype* type) {
  if (type != nullptr) call.ledger.types.forget(*type);
  make_type(call, type);
}

/// The copy needs no MPI_Type_commit.
void copy_type(auto& call, MPI_Datatype type, MPI_Datatype* copy) {
  if (!call.from_anywhere(type, copy)) return;
  call.ledger.types.forget(*copy);
  call.traffic.make_type(call);
}

void free_comm(auto& call, MPI_Comm* comm) {
  if (comm != nullptr) call.ledger.communicators.forget(*comm);
  other(call, comm);
}

}  // namespace mpibench::record::handlers
