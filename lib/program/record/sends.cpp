#include "program/record/traffic.hpp"

namespace mpibench::record {
namespace {

/// Rounds a long run's length down to its five leading bits, so that similar runs share a key.
int blurred(std::int64_t length) {
  const int dropped = length < 64 ? 0 : profile::size_class(length) - 5;
  return static_cast<int>(std::min<std::int64_t>(length >> dropped << dropped, INT32_MAX));
}

}  // namespace

void Traffic::send(const Event& call, const Envelope& message, MPI_Request request) {
  Thread& own = thread();
  own.exchange.close_if_done(ledger_);
  own.exchange.renew_if_due(call, message.world_peer, message.buffer, ledger_);
  const Event event = enter(own, call, request);
  if (own.exchange.is_open() && message.peer != MPI_PROC_NULL) {
    own.exchange.add_send(event.call, message.world_peer, message.bytes, message.buffer);
    own.exchange.has_sent |= request == MPI_REQUEST_NULL;
    own.exchange.is_plain &= message.type.is_contiguous && !event.pickles;
  }
  if (!message.travels()) {
    track(request, own, &ledger_.not_understood(event), message.bytes);
    return;
  }
  ledger_.note_sent(event, message.world_peer, message.bytes);
  ++own.sends;
  if (message.buffer == own.packing.buffer &&
      (own.packing.calls > 0 || message.bytes == own.packing.sent_bytes)) {
    own.packing.sent_bytes = message.bytes;
    close_run(own);
    close_packing(own, event, tag_class(message.tag));
    own.exchange.is_plain = !own.exchange.is_open();
    Tally& tally = *own.packing.tally;
    tally.finishing.add(event.seconds);
    note_direction(own, tally, own.expects, request != MPI_REQUEST_NULL);
    track(request, own, &tally, message.bytes);
    return;
  }

  Run& run = own.run;
  if (!continues_run(run, event, message)) close_run(own);
  run.comm = message.comm;
  run.peer = message.peer;
  run.arguments = hashed(run.arguments, reinterpret_cast<std::uint64_t>(message.buffer) +
                                            (message.bytes << 20) + message.peer);
  run.two_way |= own.expects;
  run.sends.push_back(
      {event, {message.type.shape, message.bytes, tag_class(message.tag)}, message.type, request});
  track(request, own, nullptr, message.bytes);
  run.bytes += message.bytes;
  // Beyond these limits, no program would merge the sends into one message.
  constexpr std::int64_t most_sends = 8192, most_bytes = 16 << 20;
  if (std::ssize(run.sends) == most_sends) return close_run(own);
  if (!run.streams && (run.sends.size() <= profile::most_parts || run.bytes <= most_bytes)) return;
  run.streams = true;
  for (const Sent& sent : run.sends) book_sends(own, {&sent, 1}, Kind::stream);
  run.sends.clear();
}

bool Traffic::continues_run(const Run& run, const Event& event, const Envelope& message) const {
  if (message.peer != run.peer || message.comm != run.comm || message.type.derived || event.pickles)
    return false;
  if (run.sends.empty()) return true;
  const Event& first = run.sends.front().event;
  const bool starts_over = event.site == first.site && run.sends.back().event.site != first.site;
  return !starts_over && event.opening == first.opening && !run.sends.back().type.derived &&
         !first.pickles;
}

void Traffic::book_run(Thread& own) {
  Run& run = own.run;
  if (!run.sends.empty())
    book_sends(own, run.sends, run.sends.size() > 1 ? Kind::fields : Kind::message);
  run.sends.clear();
  run.two_way = run.streams = false;
  run.bytes = 0;
  run.arguments = 0;
}

void Traffic::book_sends(Thread& own, std::span<const Sent> sends, Kind kind) {
  const Sent& first = sends.front();
  Key key = first.event.key(kind);
  key.shape = first.type.derived ? first.type.shape : 0;
  key.number = blurred(std::ssize(sends));
  key.tag_class = first.part.tag_class;
  std::int64_t bytes = 0;
  double seconds = 0, delay = 0, end = first.event.start;
  for (const Sent& sent : sends) {
    bytes += sent.part.bytes;
    seconds += sent.event.seconds;
    delay += sent.event.computed_since(std::exchange(end, sent.event.end()));
  }
  Tally& tally = ledger_.book(key, bytes, seconds);
  tally.delay_seconds += delay;
  const bool is_new = tally.parts.empty();
  for (const Sent& sent : sends) {
    if (is_new && tally.parts.size() < profile::most_parts) tally.parts.push_back(sent.part);
    if (sent.request != MPI_REQUEST_NULL) requests_[sent.request].tally = &tally;
  }
  if (first.type.derived) tally.set_up_seconds += own.making_types.take();
  const bool has_changed =
      std::exchange(tally.last_arguments, own.run.arguments) != own.run.arguments;
  tally.fresh += (first.type.derived ? first.type.fresh : has_changed) ? 1 : 0;
  note_direction(own, tally, own.run.two_way, first.request != MPI_REQUEST_NULL);
}

void Traffic::note_direction(Thread& own, Tally& tally, bool two_way, bool nonblocking) {
  constexpr size_t most_in_flight = 1024;
  if (two_way) {
    ++tally.two_way;
  } else if (nonblocking && own.in_flight.size() < most_in_flight) {
    own.in_flight.push_back(&tally);
  }
}

void Traffic::pack(const Event& event, const Envelope& packed, bool is_first) {
  Thread& own = thread();
  Packing& packing = own.packing;
  if (is_first || packed.buffer != packing.buffer) close_packing(own, {}, 0);
  if (packing.calls++ == 0) packing.event = event.share(0);
  packing.event.seconds += event.seconds;
  packing.buffer = packed.buffer;
  packing.bytes += packed.bytes;
  if (packing.parts.size() < profile::most_parts)
    packing.parts.push_back({packed.type.shape, packed.bytes});
}

void Traffic::close_packing(Thread& own, const Event& send, std::uint8_t tag) {
  Packing& packing = own.packing;
  if (packing.calls == 0) return;
  Key key = packing.event.key(Kind::packing);
  key.number = blurred(packing.calls);
  key.shape = packing.parts.front().shape;
  key.opening = send.opening;
  key.tag_class = tag;
  packing.tally = &ledger_.book(key, packing.bytes, packing.event.seconds);
  if (packing.tally->parts.empty()) packing.tally->parts = packing.parts;
  packing.parts.clear();
  packing.calls = packing.bytes = 0;
}

}  // namespace mpibench::record
