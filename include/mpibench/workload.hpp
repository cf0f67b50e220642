#pragma once

#include <mpi.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <typeindex>
#include <vector>

#include "mpibench/memory.hpp"
#include "mpibench/method.hpp"
#include "mpibench/parameter.hpp"
#include "mpibench/payload.hpp"
#include "mpibench/value.hpp"

namespace mpibench {

/// The tag of the built-in methods' messages.
constexpr int tag = 0;

/// What a workload is built from.
struct Context {
  const Value& parameters;
  /// The size asked for. Absent where the parameters fix it.
  std::optional<int64_t> size;
  int rank;
  int ranks;
  MPI_Comm comm;
  Memory& memory;
  /// The names of the methods that will run. If it is empty, any may.
  std::vector<std::string_view> methods = {};

  /// Lets a workload skip work that none of the running methods needs. An array that only some
  /// methods use is better declared by those: see buffers().
  bool runs_any(std::initializer_list<std::string_view> names) const {
    return methods.empty() || std::ranges::find_first_of(methods, names) != methods.end();
  }
};

/// How the harness times a workload, and turns the time into rates.
struct Profile {
  /// The point's payload, after rounding to whole elements.
  int64_t bytes = 0;
  /// The mean payload of an operation, where that is not `bytes`.
  std::optional<double> mean_bytes;
  /// Operations in one iteration: 2 in a round trip.
  int operations = 1;
  /// Messages under way side by side, such as pairs times directions.
  int streams = 1;
  /// The length of the sequence that the iterations step through. A sample is whole sequences.
  int sequence = 1;
  int threads = 1;
  /// A rank that may need more memory than rank 0.
  int root = 0;
  /// Whether this rank's time counts. A sample is the time of the slowest rank that counts.
  bool keeps_time = true;
  /// Whether a sample is the mean over those ranks instead.
  bool averaged = false;
  /// Whether each iteration is timed alone, after a barrier.
  bool after_barrier = false;
  /// Whether to validate operations with no barrier between them, so that one may overtake the
  /// last. The payload must then touch only this rank's memory.
  bool checked_in_a_row = false;

  int64_t typical_bytes() const { return mean_bytes ? static_cast<int64_t>(*mean_bytes) : bytes; }
};

/// The data of one point on one rank, shared by all its methods. The constructor checks the
/// parameters and declares arrays. It also runs while planning, so it makes no MPI call, and
/// leaves anything slow or large to prepare().
class Workload {
 public:
  explicit Workload(const Context& context)
      : rank(context.rank), ranks(context.ranks), comm(context.comm), memory(context.memory) {}
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  /// Runs once on every rank, when the arrays exist.
  virtual void prepare() {}
  /// What the methods move, unless they have a payload() of their own.
  virtual Payload& payload() { return parcels; }

  /// What to report besides the time, given the median time of an operation. It goes into the
  /// `figures` column. Only the first rank is asked.
  virtual Figures figures(double /*microseconds*/) const { return {}; }

  /// One iteration: run(), or else start() and then finish(). A derived class may hide this with
  /// its own, to do something in between or to ask methods for other calls.
  template <class Code>
  void iterate(Code& method) {
    if constexpr (requires { method.run(); }) {
      method.run();
    } else {
      static_assert(
          requires { method.start(), method.finish(); },
          "a method of this experiment needs run(), or start() and finish()");
      method.start();
      method.finish();
    }
  }
  /// May throw Skip if a method lacks a call that this point needs. A derived class may hide it.
  template <class Code>
  void admit() const {}

  /// Throws Skip if buffers are cold. For methods that bind a buffer once, as MPI_Send_init does.
  void require_fixed_buffers() const {
    if (memory.rotates()) throw Skip("is bound to one buffer, so buffers can't be cold");
  }

  /// Run around each sample of every method, untimed.
  virtual void begin_sample() {}
  virtual void end_sample() {}

  const int rank;
  const int ranks;
  const MPI_Comm comm;
  Memory& memory;
  Profile profile;
  Parcels parcels;
  /// For the `note` of each row.
  std::string remark;
  /// The current iteration's place in the sequence, from 0 to `profile.sequence` - 1.
  int step = 0;

 private:
  template <class Buffers, class Data>
  friend Buffers& buffers(Data& workload);

  std::map<std::type_index, std::shared_ptr<void>> buffers_;
};

/// The arrays that a method needs besides the workload's. The method has a member type `Buffers`,
/// whose constructor takes the workload and declares them in its `memory`. The harness builds that
/// before it allocates, and only if the method runs. Methods that name one type share one object.
template <class Buffers, class Data>
Buffers& buffers(Data& workload) {
  std::shared_ptr<void>& made = static_cast<Workload&>(workload).buffers_[typeid(Buffers)];
  if (!made) made = std::make_shared<Buffers>(workload);
  return *static_cast<Buffers*>(made.get());
}

/// `Buffers` for a method that packs: room on the host for the payload, in each direction.
struct PackedBuffers {
  explicit PackedBuffers(Workload& d)
      : out(d.memory.add_scratch(d.profile.bytes)), in(d.memory.add_scratch(d.profile.bytes)) {}

  Array out, in;
};

/// Like PackedBuffers, but in the space of the application's arrays, which may be the device.
struct DeviceBuffers {
  explicit DeviceBuffers(Workload& d)
      : out(d.memory.add(d.profile.bytes)), in(d.memory.add(d.profile.bytes)) {}

  Array out, in;
};

/// A workload on pairs: each rank of the first half leads, and has its peer in the second half.
class Paired : public Workload {
 public:
  explicit Paired(const Context& context)
      : Workload(context), leads(rank < ranks / 2), peer((rank + ranks / 2) % ranks) {
    profile.keeps_time = leads;
  }

  const bool leads;
  const int peer;
};

/// A message and its reply, for which methods have send() and receive(). With `exchange = "both"`
/// the two ranks send at once, for which they have exchange(), or start() and finish().
class RoundTrip : public Paired {
  template <class Code>
  static constexpr bool exchanges = requires(Code& method) {
    method.exchange();
  };
  template <class Code>
  static constexpr bool starts = requires(Code& method) {
    method.start(), method.finish();
  };

 public:
  explicit RoundTrip(const Context& context)
      : Paired(context), both_ways(goes_both_ways(context.parameters)) {
    profile.operations = both_ways ? 1 : 2;
    profile.streams = both_ways ? 2 : 1;
    profile.keeps_time = leads || both_ways;
  }

  template <class Code>
  void admit() const {
    if (both_ways && !exchanges<Code> && !starts<Code>)
      throw Skip("has no exchange(); give it one, or set exchange = \"ping_pong\"");
  }

  template <class Code>
  void iterate(Code& method) {
    static_assert(
        requires { method.send(), method.receive(); },
        "a method of this experiment needs send() and receive()");
    if constexpr (exchanges<Code>) {
      if (both_ways) return static_cast<void>(method.exchange());
    } else if constexpr (starts<Code>) {
      if (both_ways) {
        method.start();
        method.finish();
        return;
      }
    }
    if (leads) {
      method.send();
      method.receive();
    } else {
      method.receive();
      memory.return_to_device();
      method.send();
    }
  }

  const bool both_ways;
};

}  // namespace mpibench
