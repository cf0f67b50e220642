#include "experiments/common/kit.hpp"
#include "measure/watchdog.hpp"
#include "mpi/harness.hpp"

namespace mpibench::experiments {
namespace {

enum class Operation { put, get, get_accumulate };

Operation operation_of(const Value& name) {
  if (name.is_word("put")) return Operation::put;
  return name.is_word("get") ? Operation::get : Operation::get_accumulate;
}

/// The leader is the origin, and its peer the target.
struct Rma : Paired {
  explicit Rma(const Context& context)
      : Paired(context),
        operation(operation_of(context.parameters.at("operation"))),
        bytes(operation == Operation::get_accumulate ? *context.size / 8 * 8 : *context.size),
        message(bytes),
        out(memory.add(leads && operation != Operation::get ? bytes : 0)),
        in(memory.add(leads && operation != Operation::put ? bytes : 0)) {
    require_fixed_buffers();
    if (operation == Operation::get_accumulate) {
      message.count = mpi::to_count(bytes / 8);
      message.type = MPI_UINT64_T;
    }
    profile.bytes = bytes;
    memory.expect(bytes * std::ssize(context.methods));  // a window for each
  }

  /// Many installations have no one-sided support on some networks. That is no reason to stop.
  void prepare() override {
    PMPI_Comm_dup(comm, forgiving.out());
    PMPI_Comm_set_errhandler(forgiving, MPI_ERRORS_RETURN);
  }

  void begin_sample() override { in_sample = true; }
  void end_sample() override { in_sample = false; }

  void access(MPI_Win window) const {
    const auto [n, type] = message;
    if (operation == Operation::put) {
      MPI_Put(out.data(), n, type, peer, 0, n, type, window);
    } else if (operation == Operation::get) {
      MPI_Get(in.data(), n, type, peer, 0, n, type, window);
    } else {
      MPI_Get_accumulate(out.data(), n, type, in.data(), n, type, peer, 0, n, type, MPI_SUM,
                         window);
    }
  }

  const Operation operation;
  const int64_t bytes;
  mpi::Bytes message;
  Array out, in;
  mpi::HarnessComm forgiving;
  bool in_sample = false;
};

/// A window from MPI_Win_allocate, and what must be in it afterwards. Its owner reads and writes it
/// only while no access epoch is open.
class Exposed : public Payload {
 public:
  /// How a method synchronises.
  struct Epochs {
    std::function<void()> open, close;
    bool passive;
  };

  Exposed(Rma& data, Epochs epochs) : d(data), epochs_(std::move(epochs)) {
    allocate();
    const Array exposed(&base_, 0, d.leads ? 0 : d.bytes);
    origin_.sends(d.out, {d.rank});
    origin_.receives(d.in, {d.peer});
    if (d.operation == Operation::put) target_.receives(exposed, {d.peer});
    if (d.operation == Operation::get) target_.sends(exposed, {d.rank});
    target_.sends({&base_, exposed.size(), guard_bytes}, {d.rank, 1});
  }

  void write(Pass pass) override {
    // Before the first access, and outside the timed set-up.
    if (!d.in_sample) measure::Watchdog::watch_errors_of(window_);
    origin_.write(pass);
    if (!d.in_sample) return write_window(pass);
    if (d.operation == Operation::put) return;  // the window is no source
    epochs_.close();
    PMPI_Barrier(d.forgiving);
    write_window(pass);
    PMPI_Barrier(d.forgiving);
    epochs_.open();
    // A library may put off taking the lock until the first access, which is timed.
    if (epochs_.passive && d.leads) PMPI_Win_flush(d.peer, window_);
  }
  void clear(Pass pass) override {
    origin_.clear(pass);
    locally([&] { target_.clear(pass); });
  }
  Fault check(Pass pass) override {
    Fault fault = origin_.check(pass);
    locally([&] {
      if (!fault) fault = check_sums(pass);
      if (!fault) fault = target_.check(pass);
    });
    return fault;
  }

  operator MPI_Win() const { return window_; }

 private:
  static constexpr int64_t guard_bytes = 64;

  bool accumulates_here() const { return !d.leads && d.operation == Operation::get_accumulate; }

  /// Fences bring the window's public and private copy together. Without them, this has to.
  template <class Access>
  void locally(Access access) {
    if (!epochs_.passive) return access();
    PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, d.rank, 0, window_);
    PMPI_Win_sync(window_);
    access();
    PMPI_Win_sync(window_);
    PMPI_Win_unlock(d.rank, window_);
  }

  void write_window(Pass pass) {
    locally([&] {
      target_.write(pass);
      if (accumulates_here()) fill_stream(base_, d.bytes, {d.rank}, pass);
    });
  }

  Fault check_sums(Pass pass) const {
    for (int64_t at = 0; accumulates_here() && at < d.bytes; at += 8) {
      uint64_t before = 0, added = 0, after = 0;
      fill_stream(reinterpret_cast<std::byte*>(&before), 8, {d.rank, 0, at}, pass);
      fill_stream(reinterpret_cast<std::byte*>(&added), 8, {d.peer, 0, at}, pass);
      std::memcpy(&after, base_ + at, 8);
      if (after != before + added) return "the sum at byte " + std::to_string(at) + " is wrong";
    }
    return std::nullopt;
  }

  void allocate() {
    MPI_Win window = MPI_WIN_NULL;
    if (MPI_Win_allocate((d.leads ? 0 : d.bytes) + guard_bytes, 1, MPI_INFO_NULL, d.forgiving,
                         &base_, &window) != MPI_SUCCESS) {
      throw Skip("MPI_Win_allocate fails between these ranks");
    }
    *window_.out() = window;
  }

  Rma& d;
  Epochs epochs_;
  Parcels origin_, target_;
  std::byte* base_ = nullptr;
  mpi::Window window_;
};

struct LockFlush {
  Rma& d;
  Exposed window{d, {[this] { begin(); }, [this] { end(); }, true}};

  void begin() const {
    if (d.leads) MPI_Win_lock(MPI_LOCK_SHARED, d.peer, 0, window);
  }
  void run() const {
    if (!d.leads) return;
    d.access(window);
    MPI_Win_flush(d.peer, window);
  }
  void end() const {
    if (d.leads) MPI_Win_unlock(d.peer, window);
  }
  Payload& payload() { return window; }
};

struct Fence {
  Rma& d;
  Exposed window{d, {[this] { begin(); }, [this] { end(); }, false}};

  void begin() const { MPI_Win_fence(MPI_MODE_NOPRECEDE, window); }
  void run() const {
    if (d.leads) d.access(window);
    MPI_Win_fence(0, window);
  }
  void end() const { MPI_Win_fence(MPI_MODE_NOSUCCEED, window); }
  Payload& payload() { return window; }
};

const auto declared =
    Declare<Rma>(
        {.name = "rma",
         .question = "How long does a one-sided access take to complete?",
         .parameters = {choice("operation", {"put", "get", "get_accumulate"}, "the access"),
                        placement_parameter()},
         .sizes = "{from=8, to=2MiB, factor=4}",
         .timed = [](const Value&) { return "a completed access"; }})
        .method<LockFlush>("lock_flush", "under a lock that is kept, then MPI_Win_flush, as OSU",
                           {.setup = true,
                            .begin = &LockFlush::begin,
                            .end = &LockFlush::end,
                            .payload = &LockFlush::payload})
        .method<Fence>("fence", "then MPI_Win_fence on both ranks",
                       {.setup = true,
                        .begin = &Fence::begin,
                        .end = &Fence::end,
                        .payload = &Fence::payload});

}  // namespace
}  // namespace mpibench::experiments
