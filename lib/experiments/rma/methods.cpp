#include "experiments/rma/workload.hpp"

namespace mpibench::experiments {
namespace {

struct LockFlush {
  RmaData& d;
  Exposed window{d, {[this] { begin(); }, [this] { end(); }, true}};

  explicit LockFlush(RmaData& data) : d(data) { d.require_no_turns(); }

  void begin() const {
    if (d.is_origin) MPI_Win_lock(d.lock, d.peer, 0, window);
  }
  void run() const {
    if (!d.is_origin) return;
    d.access(window);
    MPI_Win_flush(d.peer, window);
  }
  void end() const {
    if (d.is_origin) MPI_Win_unlock(d.peer, window);
  }
  Payload& payload() { return window; }
};

struct LockUnlock {
  RmaData& d;
  Exposed window{d, {.passive = true, .keeps_lock = false}};

  explicit LockUnlock(RmaData& data) : d(data) { d.require_no_turns(); }
  void run() const {
    if (!d.is_origin) return;
    MPI_Win_lock(d.lock, d.peer, 0, window);
    d.access(window);
    MPI_Win_unlock(d.peer, window);
  }
  Payload& payload() { return window; }
};

struct Fence {
  RmaData& d;
  Exposed window{d, {[this] { begin(); }, [this] { end(); }, false}};

  void begin() const { MPI_Win_fence(MPI_MODE_NOPRECEDE, window); }
  void epoch(bool accesses) const {
    if (accesses) d.access(window);
    MPI_Win_fence(0, window);
  }
  void run() const {
    epoch(d.alternates ? d.leads : d.is_origin);
    if (d.alternates) epoch(!d.leads);
  }
  void end() const { MPI_Win_fence(MPI_MODE_NOSUCCEED, window); }
  Payload& payload() { return window; }
};

struct FenceReopen : Fence {
  void run() const {
    MPI_Win_fence(0, window);
    Fence::run();
  }
};

struct Pscw {
  RmaData& d;
  Exposed window{d, {}};
  mpi::Group peer;

  explicit Pscw(RmaData& data) : d(data) {
    mpi::Group all;
    MPI_Comm_group(d.comm, all.out());
    MPI_Group_incl(all, 1, &d.peer, peer.out());
  }

  void epoch(bool accesses, bool exposes) const {
    if (exposes) MPI_Win_post(peer, 0, window);
    if (accesses) {
      MPI_Win_start(peer, 0, window);
      d.access(window);
      MPI_Win_complete(window);
    }
    if (exposes) MPI_Win_wait(window);
  }
  void run() const {
    if (!d.alternates) return epoch(d.is_origin, d.is_target);
    epoch(d.leads, !d.leads);
    epoch(!d.leads, d.leads);
  }
  Payload& payload() { return window; }
};

/// The window is on the host, so the target has to take part: it copies what will be read before
/// the epoch, and what was written after it.
struct Staged {
  struct Buffers {
    explicit Buffers(RmaData& d)
        : out(d.memory.add_scratch(d.out.size())),
          in(d.memory.add_scratch(d.in.size())),
          compared(d.memory.add_scratch(d.compared.size())),
          exposed(d.memory.add_scratch(d.exposed.value_or(Array()).size())) {}
    Array out, in, compared, exposed;
  };

  RmaData& d;
  Buffers host = buffers<Buffers>(d);
  Exposed window{d, {}, host.exposed};
  device::Stream stream{d.memory.space()};
  int64_t bytes = d.bytes * d.accesses;

  void epoch(bool accesses, bool exposes) const {
    if (accesses) stream.copy(host.out.data(), d.out.data(), d.out.size());
    if (accesses) stream.copy(host.compared.data(), d.compared.data(), d.compared.size());
    if (exposes && d.operation != Access::put)
      stream.copy(host.exposed.data(), d.exposed->data(), bytes);
    stream.synchronize();
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    if (accesses) d.access(window, host.out.data(), host.in.data(), host.compared.data());
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    if (accesses) stream.copy(d.in.data(), host.in.data(), d.in.size());
    if (exposes && d.operation != Access::get)
      stream.copy(d.exposed->data(), host.exposed.data(), bytes);
    stream.synchronize();
  }
  void run() const {
    if (!d.alternates) return epoch(d.is_origin, d.is_target);
    epoch(d.leads, !d.leads);
    epoch(!d.leads, d.leads);
  }
  Payload& payload() { return window; }
};

bool needs_no_turns(const Value& parameters) {
  return !parameters.at("direction").is_word("alternate");
}

bool has_window(const Value& parameters) { return parameters.at("window").compact() != "1"; }

const char* timed(const Value& parameters) {
  return has_window(parameters) ? "one access of a window" : "a completed access";
}

const auto declared_rma =
    Declare<RmaData>(
        {.name = "rma",
         .question = "How long does a one-sided access take to complete?",
         .parameters =
             {job_parameter(choice("operation", access_names(), "the access")),
              {"window", "1", "the accesses for each synchronisation", integer(1, 100'000)},
              {"type", "u64", "the element type of accumulates and atomics", summable()},
              choice("lock", {"shared", "exclusive"}, "the lock of `lock_flush` and `lock_unlock`"),
              choice("creation", {"allocate", "create"},
                     "whether MPI_Win_allocate or MPI_Win_create makes a window on the host"),
              choice("direction", {"one", "both", "alternate"},
                     "one rank accesses the other, both at once, or both in turn"),
              placement_parameter(),
              nodes_parameter(),
              memory_parameter(true)},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .timed = timed,
         .standard = true,
         .streams = [](const Value& parameters, int) { return count_directions(parameters); },
         .shows_rate = has_window})
        .method<LockFlush>("lock_flush",
                           "lock once; then the accesses and MPI_Win_flush, as in OSU",
                           {.setup = true,
                            .needs = any_space(),
                            .begin = &LockFlush::begin,
                            .end = &LockFlush::end,
                            .payload = &LockFlush::payload,
                            .applies = needs_no_turns})
        .method<Fence>("fence", "the accesses, then MPI_Win_fence on both ranks",
                       {.idiom = "fences",
                        .setup = true,
                        .needs = any_space(),
                        .begin = &Fence::begin,
                        .end = &Fence::end,
                        .payload = &Fence::payload})
        .method<FenceReopen>("fence_reopen",
                             "the same, after a fence that opens the epoch anew, as OSU",
                             {.idiom = "fences",
                              .setup = true,
                              .needs = any_space(),
                              .begin = &Fence::begin,
                              .end = &Fence::end,
                              .payload = &Fence::payload})
        .method<Pscw>("pscw",
                      "between MPI_Win_start and MPI_Win_complete; the target posts and waits",
                      {.setup = true, .needs = any_space(), .payload = &Pscw::payload})
        .method<LockUnlock>("lock_unlock",
                            "MPI_Win_lock, the accesses and MPI_Win_unlock each time",
                            {.setup = true,
                             .needs = any_space(),
                             .payload = &LockUnlock::payload,
                             .applies = needs_no_turns})
        .method<Staged>("staged",
                        "between fences on a window in pinned memory, with copies at both ends",
                        {.idiom = "staging",
                         .with_key = "memory",
                         .setup = true,
                         .needs = staging(),
                         .payload = &Staged::payload});

}  // namespace

}  // namespace mpibench::experiments
