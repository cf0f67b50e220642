#include "program/record/traffic.hpp"

#include <boost/container/small_vector.hpp>

namespace mpibench::record {

Traffic::Thread& Traffic::thread() {
  thread_local Thread* own = nullptr;
  if (own == nullptr) own = &threads_[thread_count_++ % threads_.size()];
  return *own;
}

Traffic::Request* Traffic::track(MPI_Request handle, Thread& own, Tally* tally,
                                 std::int64_t bytes) {
  constexpr size_t most_requests = 1 << 17;  // libraries reuse their handles long before
  if (handle == MPI_REQUEST_NULL) return nullptr;
  if (requests_.size() >= most_requests) requests_ = displaced_ = {};
  Request& entry = requests_[handle];
  if (entry.thread != nullptr && entry.thread != &own) displaced_[handle] = entry;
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

void Traffic::interrupt(Tally& tally, MPI_Request request) {
  Thread& own = thread();
  if (own.packing.calls > 0) {  // for a collective or a file, and not for a message
    ledger_.not_understood(own.packing.event).starting.count += own.packing.calls - 1;
    own.packing = {};
  }
  close_run(own);
  track(request, own, &tally);
}

void Traffic::start(const Event& event, MPI_Request request) {
  const auto found = prepared_.find(request);
  if (found == prepared_.end()) return interrupt(ledger_.not_understood(event), request);
  auto& [envelope, sends] = found->second;
  sends ? send(event, envelope, request) : post(event, envelope, request);
  envelope.type.fresh = false;
}

void Traffic::exchange(const Event& event, const Envelope& message, const Envelope& room,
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

void Traffic::complete(const Event& event, std::span<const Completion> done) {
  Thread& own = thread();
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
    if (request.receive) {
      tally = &end_receive(*request.thread, *request.receive, *status, request.bytes);
      request.receive.reset();
    } else if (tally == nullptr) {  // another thread's send, or a receive that has ended before
      if (request.thread != nullptr) close_run(*request.thread);
      tally = request.tally;
    }
    if (tally != nullptr) sum += shares.emplace_back(tally, request.bytes + latency_bytes).second;
  }
  const double polled = own.testing.take();
  if (shares.empty()) ledger_.not_understood(event).seconds_besides += polled;
  for (const auto& [tally, weight] : shares) {
    const double share = static_cast<double>(weight) / static_cast<double>(sum);
    tally->finishing.add(share * event.seconds);
    tally->seconds_besides += share * polled;
  }
}

void Traffic::finish() {
  for (Thread& own : threads_) {
    close_run(own);
    close_packing(own, 0);
    if (own.probe) ledger_.not_understood(*own.probe);
    for (const Deferred& rest : {own.probing, own.testing, own.making_types}) {
      if (rest.sum.seconds > 0)
        ledger_.not_understood(rest.sum.share(0)).seconds_besides += rest.sum.seconds;
    }
  }
}

}  // namespace mpibench::record
