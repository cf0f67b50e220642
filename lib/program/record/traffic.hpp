#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "program/record/ledger.hpp"
#include "program/record/open_exchange.hpp"

namespace mpibench::record {

/// A message's arguments.
struct Envelope {
  const void* buffer = nullptr;
  std::int64_t bytes = 0;
  Type type;
  /// In the communicator, and in MPI_COMM_WORLD.
  int peer = MPI_ANY_SOURCE, world_peer = -1;
  int tag = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  bool is_own_rank = false;

  bool travels() const { return peer != MPI_PROC_NULL && !is_own_rank; }
};

/// A request that a call has completed.
struct Completion {
  MPI_Request request;
  const MPI_Status* status;
};

/// An allreduce, as far as it decides whether it can be merged with the one before.
struct Reduction {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  const void *terms = nullptr, *result = nullptr;
};

/// Finds the patterns in the order of each thread's calls, and gives every call's time to one. The
/// order alone decides what belongs together, so that each run of a program gives the same.
class Traffic {
 public:
  explicit Traffic(Ledger& ledger) : ledger_(ledger) {}

  /// A null `request` says that the call was a blocking one.
  void send(const Event& call, const Envelope& message, MPI_Request request = MPI_REQUEST_NULL);
  void receive(const Event& call, const Envelope& room, const MPI_Status& status);
  void post(const Event& call, const Envelope& room, MPI_Request request);
  void send_and_receive(const Event& event, const Envelope& message, const Envelope& room,
                        const MPI_Status& status);
  /// MPI_Isendrecv, whose status may not say what came. Its send is given all the time.
  void start_send_and_receive(const Event& event, const Envelope& message, const Envelope& room,
                              MPI_Request request);
  void probe(const Event& call, bool found);
  /// Records a wait or a test. If `done` is empty, it was a poll that found nothing.
  void complete(const Event& call, std::span<const Completion> done);

  /// What each MPI_Start of a persistent request does.
  struct Prepared {
    Envelope envelope;
    bool sends = false;
    /// Not null for a collective operation.
    Tally* tally = nullptr;
  };
  void prepare(MPI_Request request, const Prepared& operation) { prepared_[request] = operation; }
  void start(const Event& event, MPI_Request request);
  void forget(const Event& event, MPI_Request request);

  void pack(const Event& event, const Envelope& packed, bool is_first);
  void make_type(const Event& event) { thread().making_types.add(event); }
  /// The time that this thread has spent on making datatypes, since it was last asked.
  double take_making_seconds() { return thread().making_types.take(); }
  /// Any other operation: it ends a run of sends, and its `request` will add to its tally.
  void interrupt(Tally& tally, MPI_Request request = MPI_REQUEST_NULL);
  /// Opens the exchange of a collective call. Null if a nonblocking one meets another exchange.
  OpenExchange* open_collective(const Event& event, MPI_Request request);
  /// Counts the allreduce in its tally if it follows another that it could be merged with.
  void note_reduction(const Event& event, const Reduction& made, Tally& tally);

  /// Books what is still open.
  void finish();
  int threads() const { return static_cast<int>(thread_count_); }

 private:
  /// Time that belongs to an operation still to come.
  struct Deferred {
    Call call{};
    double seconds = 0;

    void add(const Event& event) { *this = {event.call, seconds + event.seconds}; }
    double take() { return std::exchange(seconds, 0); }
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
    std::int64_t bytes = 0;
    std::uint64_t arguments = 0;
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
  /// Allreduces in a row.
  struct Reductions {
    std::int64_t call_number = 0;
    double end = 0;
    /// Each of them, with its site.
    std::vector<std::pair<std::uint32_t, Reduction>> made;
  };
  struct Thread {
    Run run;
    Packing packing;
    Reductions reductions;
    OpenExchange exchange, blocking_collective;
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
    /// The probe if there was one, and else the receive.
    Event event{};
    bool was_probed = false, two_way = false, is_plain = true;
    std::uint64_t shape = 0, serial = 0;
    std::int64_t room = 0, sends_before = 0;
    double seconds = 0, probe_seconds = 0, polling_seconds = 0, set_up_seconds = 0;
    /// The sender, or else the communicator in which the status will name it.
    int world_peer = -1;
    Communicators::Shared members;
  };
  /// A send's entry is kept after it completes: sends that finish at once may all get one handle.
  struct Request {
    Thread* thread = nullptr;
    Tally* tally = nullptr;
    std::int64_t bytes = 0;
    std::optional<Receive> receive;
    double since = 0;
    /// The exchange that waits for it, and how many times.
    std::uint64_t serial = 0;
    int pending = 0;
  };

  Thread& thread();
  /// The call as a part of the thread's exchange. One with a request opens that.
  static Event enter(Thread& own, const Event& call, MPI_Request request) {
    if (request != MPI_REQUEST_NULL && !own.exchange.is_open()) own.exchange.open(call);
    return own.exchange.join(call);
  }
  /// Starts tracking a request, which holds the exchange open if it `is_part`. Returns null for
  /// MPI_REQUEST_NULL, as from a blocking call.
  Request* track(MPI_Request handle, Thread& own, Tally* tally, std::int64_t bytes,
                 bool is_part = true);
  Request* find_request(MPI_Request handle, const Event& completion);
  /// Whether its thread's open exchange was waiting for the request.
  static bool release(Request& request);

  // In sends.cpp.
  bool continues_run(const Run& run, const Event& event, const Envelope& message) const;
  void close_run(Thread& own) {
    if (!own.run.sends.empty() || own.run.streams) book_run(own);
  }
  void book_run(Thread& own);
  void book_sends(Thread& own, std::span<const Sent> sends, Kind kind);
  void note_direction(Thread& own, Tally& tally, bool two_way, bool nonblocking);
  void close_packing(Thread& own, const Event& send, std::uint8_t tag);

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
  std::unordered_map<MPI_Request, Prepared> prepared_;
};

inline std::uint8_t tag_class(int tag) { return tag & 15; }

}  // namespace mpibench::record
