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

void Traffic::probe(const Event& event, bool found) {
  Thread& own = thread();
  if (!found) return own.probing.add(event);
  own.meets_send |= meet_sends(own);
  close_run(own);
  if (own.probe) own.probing.add(*own.probe);
  own.probe = event;
}

void Traffic::begin_receive(Thread& own, const Event& event, const Envelope& room, Receive& made) {
  made.was_probed = own.probe.has_value();
  made.address = own.probe ? own.probe->address : event.address;
  made.call = own.probe ? own.probe->call : event.call;
  made.room = room.bytes;
  made.sends_before = own.sends;
  made.seconds = event.seconds;
  made.two_way = std::exchange(own.meets_send, false);
  made.two_way |= meet_sends(own);
  if (own.probe) {
    made.probe_seconds = own.probe->seconds;
    made.seconds_besides = own.probing.take();
    own.probe.reset();
  }
  if (room.type.derived) {
    made.shape = room.type.shape;
    made.seconds_besides += own.making_types.take();
  }
}

Tally& Traffic::end_receive(Thread& own, const Receive& receive, const MPI_Status& status,
                            std::int64_t& bytes) {
  own.expects = false;
  int count = 0, cancelled = 0;
  PMPI_Test_cancelled(&status, &cancelled);
  if (cancelled != 0)
    return ledger_.not_understood({receive.call, 0, 0, receive.seconds + receive.probe_seconds});
  PMPI_Get_count(&status, MPI_BYTE, &count);
  bytes = count == MPI_UNDEFINED ? receive.room : count;

  const bool has_spare_room =
      !receive.was_probed && receive.shape == 0 && receive.room >= std::max(4 * bytes, bytes + 256);
  // With a derived type, the receive's time goes to the sender's pattern even after a probe.
  const bool is_unknown = receive.was_probed || has_spare_room;
  const bool goes_to_sender = !is_unknown || receive.shape != 0;
  const auto call = static_cast<std::uint16_t>(receive.call);
  Tally* tally = &ledger_.book({.address = receive.address,
                                .shape = receive.shape,
                                .call = call,
                                .kind = Kind::receive,
                                .tag_class = tag_class(status.MPI_TAG)},
                               bytes, goes_to_sender ? receive.seconds : 0);
  if (is_unknown) {
    const Key key{.address = receive.address,
                  .number = has_spare_room ? profile::size_class(receive.room) : 0,
                  .call = call,
                  .kind = Kind::unknown_size};
    Tally& own_tally =
        ledger_.book(key, bytes, receive.probe_seconds + (goes_to_sender ? 0 : receive.seconds));
    if (has_spare_room && own_tally.parts.empty())
      own_tally.parts.push_back({.bytes = receive.room});
    own_tally.two_way += receive.two_way || own.sends != receive.sends_before ? 1 : 0;
    if (!goes_to_sender) tally = &own_tally;
  }
  tally->seconds_besides += receive.seconds_besides;
  return *tally;
}

void Traffic::receive(const Event& event, const Envelope& room, const MPI_Status& status) {
  if (!room.travels()) return static_cast<void>(ledger_.not_understood(event));
  Thread& own = thread();
  Receive begun;
  begin_receive(own, event, room, begun);
  close_run(own);
  std::int64_t bytes = 0;
  end_receive(own, begun, status, bytes);
}

void Traffic::post(const Event& event, const Envelope& room, MPI_Request request) {
  Thread& own = thread();
  if (!room.travels()) {
    track(request, own, &ledger_.not_understood(event));
    return;
  }
  if (Request* posted = track(request, own, nullptr))
    begin_receive(own, event, room, posted->receive.emplace(Receive()));
  own.expects = true;
}

}  // namespace mpibench::record
