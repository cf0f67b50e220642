#include "program/record/traffic.hpp"

namespace mpibench::record {

/// Marks the pending nonblocking sends as two-way, since a receive begins. False if there are none.
bool Traffic::meet_sends(Thread& own) {
  const bool in_run = !own.run.sends.empty() && own.run.sends.front().request != MPI_REQUEST_NULL;
  const bool any = in_run || !own.in_flight.empty();
  own.run.two_way |= in_run;
  for (Tally* tally : own.in_flight) ++tally->two_way;
  own.in_flight.clear();
  return any;
}

void Traffic::probe(const Event& call, bool found) {
  Thread& own = thread();
  const Event event = own.exchange.join(found ? call : ledger_.as_poll(call));
  if (!found) return own.probing.add(event);
  own.meets_send |= meet_sends(own);
  close_run(own);
  if (own.probe) own.probing.add(*own.probe);
  own.probe = event;
}

void Traffic::begin_receive(Thread& own, const Event& event, const Envelope& room, Receive& made) {
  // mpi4py probes for each pickle, which is no choice of the program's.
  made.was_probed = own.probe && !event.pickles;
  made.event = made.was_probed ? *own.probe : event;
  made.serial = own.exchange.serial();
  made.world_peer = room.world_peer;
  if (made.serial != 0) {
    if (room.peer == MPI_ANY_SOURCE && !own.probe)
      made.members = ledger_.communicators.of(room.comm);
    own.exchange.note_arguments(room.buffer, room.bytes);
    made.is_plain = room.type.is_contiguous && !own.probe;
  }
  made.room = room.bytes;
  made.sends_before = own.sends;
  made.seconds = event.seconds;
  made.two_way = std::exchange(own.meets_send, false);
  made.two_way |= meet_sends(own);
  if (own.probe) {
    (made.was_probed ? made.probe_seconds : made.seconds) += own.probe->seconds;
    made.polling_seconds = own.probing.take();
    own.probe.reset();
  }
  if (room.type.derived) {
    made.shape = room.type.shape;
    made.set_up_seconds = own.making_types.take();
  }
}

Tally& Traffic::end_receive(Thread& own, const Receive& receive, const MPI_Status& status,
                            std::int64_t& bytes) {
  own.expects = false;
  int count = 0, cancelled = 0;
  PMPI_Test_cancelled(&status, &cancelled);
  if (cancelled != 0)
    return ledger_.book(receive.event.key(Kind::other), 0, receive.seconds + receive.probe_seconds);
  PMPI_Get_count(&status, MPI_BYTE, &count);
  bytes = count == MPI_UNDEFINED ? receive.room : count;

  const bool has_spare_room =
      !receive.was_probed && receive.shape == 0 && receive.room >= std::max(4 * bytes, bytes + 256);
  // With a derived type, the receive's time goes to the sender's pattern even after a probe.
  const bool is_unknown = receive.was_probed || has_spare_room;
  const bool goes_to_sender = !is_unknown || receive.shape != 0;
  const bool two_way = receive.two_way || own.sends != receive.sends_before;
  Event event = receive.event;
  if (receive.serial != 0 && receive.serial == own.exchange.serial()) {
    event.opening = own.exchange.opening();  // it may have been posted during an earlier one
    own.exchange.has_received = true;
    own.exchange.is_plain &= receive.is_plain;
    own.exchange.add_receive(
        receive.members ? receive.members->world_rank(status.MPI_SOURCE) : receive.world_peer,
        bytes);
    own.exchange.has_spare_room |= receive.room > bytes;
  }
  Key key = event.key(Kind::receive);
  key.shape = receive.shape;
  key.tag_class = tag_class(status.MPI_TAG);
  Tally* tally = &ledger_.book(key, bytes, goes_to_sender ? receive.seconds : 0);
  tally->two_way += two_way ? 1 : 0;
  if (is_unknown) {
    key = event.key(Kind::unknown_size);
    key.number = has_spare_room ? profile::size_class(receive.room) : 0;
    Tally& own_tally =
        ledger_.book(key, bytes, receive.probe_seconds + (goes_to_sender ? 0 : receive.seconds));
    if (has_spare_room && own_tally.parts.empty())
      own_tally.parts.push_back({.bytes = receive.room});
    own_tally.two_way += two_way ? 1 : 0;
    if (!goes_to_sender) tally = &own_tally;
  }
  tally->polling_seconds += receive.polling_seconds;
  tally->set_up_seconds += receive.set_up_seconds;
  return *tally;
}

void Traffic::receive(const Event& call, const Envelope& room, const MPI_Status& status) {
  Thread& own = thread();
  const Event event = own.exchange.join(call);
  if (!room.travels()) {
    if (room.is_own_rank && own.exchange.is_open())
      own.exchange.add_receive(room.world_peer, room.bytes);
    ledger_.not_understood(event);
    return;
  }
  Receive begun;
  begin_receive(own, event, room, begun);
  close_run(own);
  std::int64_t bytes = 0;
  end_receive(own, begun, status, bytes);
}

void Traffic::post(const Event& call, const Envelope& room, MPI_Request request) {
  Thread& own = thread();
  own.exchange.close_if_done(ledger_);
  own.exchange.renew_if_due(call, MPI_PROC_NULL, nullptr, ledger_);
  const Event event = enter(own, call, request);
  if (!room.travels()) {
    if (room.is_own_rank) own.exchange.add_receive(room.world_peer, room.bytes);
    own.exchange.is_plain &= room.type.is_contiguous;
    track(request, own, &ledger_.not_understood(event), room.bytes);
    return;
  }
  if (Request* posted = track(request, own, nullptr, 0))
    begin_receive(own, event, room, posted->receive.emplace(Receive()));
  own.expects = true;
}

}  // namespace mpibench::record
