#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "program/record/ledger.hpp"

namespace mpibench::record {

/// A message's arguments. One to the rank itself has the peer MPI_PROC_NULL, like one to nobody.
struct Envelope {
  const void* buffer = nullptr;
  std::int64_t bytes = 0;
  Type type;
  int peer = MPI_ANY_SOURCE, tag = 0;
  MPI_Comm comm = MPI_COMM_NULL;

  bool travels() const { return peer != MPI_PROC_NULL; }
};

/// A request that a call has completed.
struct Completion {
  MPI_Request request;
  const MPI_Status* status;
};

/// Finds the patterns in the order of each thread's calls, and gives every call's time to one.
class Traffic {
 public:
  explicit Traffic(Ledger& ledger) : ledger_(ledger) {}

  /// A null `request` says that the call was a blocking one.
  void send(const Event& event, const Envelope& message, MPI_Request request = MPI_REQUEST_NULL);
  void receive(const Event& event, const Envelope& room, const MPI_Status& status);
  void post(const Event& event, const Envelope& room, MPI_Request request);
  void exchange(const Event& event, const Envelope& message, const Envelope& room,
                const MPI_Status& status);
  void probe(const Event& event, bool found);
  /// Records a wait or a test. If `done` is empty, it was a poll that found nothing.
  void complete(const Event& event, std::span<const Completion> done);

  void prepare(MPI_Request request, const Envelope& envelope, bool sends) {
    prepared_[request] = {envelope, sends};
  }
  void start(const Event& event, MPI_Request request);
  void forget(MPI_Request request) { prepared_.erase(request); }

  void pack(const Event& event, const Envelope& packed, bool is_first);
  void make_type(const Event& event) { thread().making_types.add(event); }

  /// Any other operation: it ends a run of sends, and its `request` will add to its tally.
  void interrupt(Tally& tally, MPI_Request request = MPI_REQUEST_NULL);
  /// Books what is still open.
  void finish();
  int threads() const { return static_cast<int>(thread_count_); }

 private:
  /// Time that belongs to an operation still to come.
  struct Deferred {
    Event sum{};

    void add(const Event& event) {
      sum = {event.call, event.address, 0, sum.seconds + event.seconds};
    }
    double take() { return std::exchange(sum.seconds, 0); }
  };
  struct Sent {
    Event event;
    profile::Part part;
    Type type;
    MPI_Request request;
  };
  /// Sends in a row to one peer, which the program could perhaps merge into one message.
  struct Run {
    std::vector<Sent> sends;
    MPI_Comm comm = MPI_COMM_NULL;
    int peer = MPI_PROC_NULL;
    double end = 0;
    std::int64_t bytes = 0;
    bool two_way = false, streams = false;
  };
  struct Packing {
    Event event{};
    std::vector<profile::Part> parts;
    std::int64_t calls = 0, bytes = 0;
    const void* buffer = nullptr;
    /// The tally of the latest MPI_Pack calls. It is kept, since their buffer may be sent again.
    Tally* tally = nullptr;
    std::int64_t sent_bytes = -1;
  };
  struct Thread {
    Run run;
    Packing packing;
    /// The tallies of pending nonblocking sends. They count as two-way if a receive begins.
    std::vector<Tally*> in_flight;
    /// Whether a receive was posted since the last one ended.
    bool expects = false;
    std::int64_t sends = 0;
    std::optional<Event> probe;
    /// Whether the next receive overlaps with a send of this thread, and so counts as two-way.
    bool meets_send = false;
    Deferred probing, testing, making_types;
  };
  struct Receive {
    /// The call site of the probe if there was one, and else of the receive.
    std::uint64_t address = 0;
    Call call{};
    bool was_probed = false;
    std::uint64_t shape = 0;
    std::int64_t room = 0, sends_before = 0;
    double seconds = 0, probe_seconds = 0, seconds_besides = 0;
    bool two_way = false;
  };
  /// A send's entry is kept after it completes: sends that finish at once may all get one handle.
  struct Request {
    Thread* thread = nullptr;
    Tally* tally = nullptr;
    std::int64_t bytes = 0;
    std::optional<Receive> receive;
    double since = 0;
  };

  Thread& thread();
  /// Starts tracking a request. Returns null for MPI_REQUEST_NULL, as from a blocking call.
  Request* track(MPI_Request handle, Thread& own, Tally* tally, std::int64_t bytes = 0);
  Request* find_request(MPI_Request handle, const Event& completion);

  // In sends.cpp.
  bool continues_run(const Run& run, const Event& event, const Envelope& message) const;
  void close_run(Thread& own) {
    if (!own.run.sends.empty() || own.run.streams) book_run(own);
  }
  void book_run(Thread& own);
  void book_sends(Thread& own, std::span<const Sent> sends, Kind kind);
  void note_direction(Thread& own, Tally& tally, bool two_way, bool nonblocking);
  void close_packing(Thread& own, std::uint8_t tag);

  // In receives.cpp.
  bool meet_sends(Thread& own);
  void begin_receive(Thread& own, const Event& event, const Envelope& room, Receive& made);
  Tally& end_receive(Thread& own, const Receive& receive, const MPI_Status& status,
                     std::int64_t& bytes);

  Ledger& ledger_;
  /// With more threads than this, some share an entry, which only mixes up their runs of sends.
  std::array<Thread, 256> threads_;
  size_t thread_count_ = 0;
  std::unordered_map<MPI_Request, Request> requests_, displaced_;
  std::unordered_map<MPI_Request, std::pair<Envelope, bool>> prepared_;
};

inline std::uint8_t tag_class(int tag) { return tag & 15; }

}  // namespace mpibench::record
