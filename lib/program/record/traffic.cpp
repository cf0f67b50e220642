#include "program/record/traffic.hpp"

#include <boost/container/small_vector.hpp>

namespace mpibench::record {

Traffic::Thread& Traffic::thread() {
  thread_local Thread* own = nullptr;
  if (own == nullptr) own = &threads_[thread_count_++ % threads_.size()];
  return *own;
}

Traffic::Request* Traffic::track(MPI_Request handle, Thread& own, Tally* tally, std::int64_t bytes,
                                 bool is_part) {
  constexpr size_t most_requests = 1 << 17;  // libraries reuse their handles long before
  if (handle == MPI_REQUEST_NULL) return nullptr;
  if (requests_.size() >= most_requests) requests_ = displaced_ = {};
  Request& entry = requests_[handle];
  if (entry.thread != nullptr && entry.thread != &own) displaced_[handle] = entry;
  const std::uint64_t serial = is_part ? own.exchange.serial() : 0;
  if (entry.thread != &own || entry.serial != serial) entry.pending = 0;
  entry.serial = serial;
  if (serial != 0) {
    ++entry.pending;
    ++own.exchange.pending;
  }
  entry.thread = &own;
  entry.tally = tally;
  entry.bytes = bytes;
  entry.receive.reset();
  entry.since = ledger_.last_return();
  return &entry;
}

/// Between a call's return and its booking, another thread may be given the handle that it freed.
Traffic::Request* Traffic::find_request(MPI_Request handle, const Event& completion) {
  auto found = requests_.find(handle);
  if (found == requests_.end()) return nullptr;
  if (found->second.thread == &thread() || found->second.since <= completion.start)
    return &found->second;
  found = displaced_.find(handle);
  return found == displaced_.end() ? nullptr : &found->second;
}

bool Traffic::release(Request& request) {
  if (request.pending == 0 || request.serial != request.thread->exchange.serial()) return false;
  --request.pending;
  --request.thread->exchange.pending;
  return true;
}

void Traffic::forget(const Event& event, MPI_Request request) {
  prepared_.erase(request);
  Request* const found = find_request(request, event);
  if (found != nullptr && release(*found)) found->thread->exchange.close_if_done(ledger_);
}

OpenExchange* Traffic::open_collective(const Event& event, MPI_Request request) {
  Thread& own = thread();
  OpenExchange& exchange = request != MPI_REQUEST_NULL ? own.exchange : own.blocking_collective;
  if (exchange.is_open()) return nullptr;
  exchange.open(event);
  return &exchange;
}

void Traffic::note_reduction(const Event& event, const Reduction& made, Tally& tally) {
  constexpr size_t most_in_a_row = 64;
  constexpr double longest_pause = 2e-6;  // room for an interpreter, but not for a long loop
  Reductions& row = thread().reductions;
  // A row ends where a loop starts over, and where one call's result is another's terms.
  const auto goes_with = [&](const auto& entry) {
    const auto& [site, earlier] = entry;
    return made.comm == earlier.comm && made.type == earlier.type && made.op == earlier.op &&
           (site != event.site || made.result != earlier.result) && made.terms != earlier.result &&
           made.result != earlier.terms;
  };
  const bool follows = !row.made.empty() && row.call_number + 1 == ledger_.calls() &&
                       row.made.size() < most_in_a_row && std::ranges::all_of(row.made, goes_with);
  if (follows) {
    ++tally.follows;
    tally.follows_closely += event.computed_since(row.end) < longest_pause ? 1 : 0;
    if (tally.previous == 0 && row.made.back().first != event.site)
      tally.previous = row.made.back().first;
  } else {
    row.made.clear();
  }
  row.made.emplace_back(event.site, made);
  row.call_number = ledger_.calls();
  row.end = event.end();
}

void Traffic::interrupt(Tally& tally, MPI_Request request) {
  Thread& own = thread();
  if (own.packing.calls > 0) {  // for a collective or a file, and not for a message
    ledger_.not_understood(own.packing.event).starting.count += own.packing.calls - 1;
    own.packing = {};
  }
  close_run(own);
  track(request, own, &tally, 0, own.exchange.pending == 0);  // only after open_collective()
}

void Traffic::start(const Event& event, MPI_Request request) {
  const auto found = prepared_.find(request);
  if (found == prepared_.end()) return interrupt(ledger_.not_understood(event), request);
  auto& [envelope, sends, tally] = found->second;
  if (tally != nullptr)
    return interrupt(Ledger::book(*tally, envelope.bytes, event.seconds), request);
  sends ? send(event, envelope, request) : post(event, envelope, request);
  envelope.type.fresh = false;
}

void Traffic::send_and_receive(const Event& event, const Envelope& message, const Envelope& room,
                               const MPI_Status& status) {
  Thread& own = thread();
  close_run(own);
  const bool two_way = message.travels() && room.travels();
  own.expects = two_way;
  if (message.travels()) send(event.share(two_way ? 0.5 : 1), message);
  if (room.travels() || !message.travels()) {
    own.meets_send = two_way;
    receive(event.share(two_way ? 0.5 : 1), room, status);
  }
  close_run(own);
}

void Traffic::start_send_and_receive(const Event& event, const Envelope& message,
                                     const Envelope& room, MPI_Request request) {
  Thread& own = thread();
  close_run(own);
  own.expects = room.travels();
  send(event, message, request);
  if (room.peer != MPI_PROC_NULL) own.exchange.add_receive(room.world_peer, room.bytes);
  own.exchange.is_plain &= room.type.is_contiguous;
  close_run(own);
  own.expects = false;
}

void Traffic::complete(const Event& call, std::span<const Completion> done) {
  Thread& own = thread();
  const Event event = own.exchange.join(done.empty() ? ledger_.as_poll(call) : call);
  if (done.empty()) return own.testing.add(event);
  close_run(own);
  own.in_flight.clear();

  // The call's time is shared out by size, with a message's latency worth so many bytes.
  constexpr std::int64_t latency_bytes = 1024;
  boost::container::small_vector<std::pair<Tally*, std::int64_t>, 16> shares;
  std::int64_t sum = 0;
  for (const auto& [handle, status] : done) {
    Request* const found = find_request(handle, event);
    if (found == nullptr) continue;
    Request& request = *found;
    Tally* tally = request.tally;
    if (!request.receive && request.pending > 0) request.thread->exchange.has_sent = true;
    if (request.receive) {
      tally = &end_receive(*request.thread, *request.receive, *status, request.bytes);
      request.receive.reset();
    } else if (tally == nullptr) {  // another thread's send, or a receive that has ended before
      if (request.thread != nullptr) close_run(*request.thread);
      tally = request.tally;
    }
    if (release(request)) request.thread->exchange.close_if_done(ledger_);
    if (tally != nullptr) sum += shares.emplace_back(tally, request.bytes + latency_bytes).second;
  }
  const double polled = own.testing.take();
  if (shares.empty()) ledger_.not_understood(event).polling_seconds += polled;
  for (const auto& [tally, weight] : shares) {
    const double share = static_cast<double>(weight) / static_cast<double>(sum);
    tally->finishing.add(share * event.seconds);
    tally->polling_seconds += share * polled;
  }
}

void Traffic::finish() {
  for (Thread& own : threads_) {
    close_run(own);
    close_packing(own, {}, 0);
    own.exchange.close(ledger_);
    if (own.probe) ledger_.not_understood(*own.probe);
    for (const Deferred& rest : {own.probing, own.testing, own.making_types}) {
      if (rest.seconds > 0) ledger_.not_understood({.call = rest.call, .seconds = rest.seconds});
    }
  }
}

}  // namespace mpibench::record
