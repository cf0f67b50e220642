#pragma once

#include <optional>
#include <vector>

#include "mpibench/workload.hpp"

namespace mpibench {

/// A seeded sequence of structs of several kinds, as both tagged experiments send them.
class TaggedMessages : public Payload {
 public:
  /// What a receiver needs to know of a message.
  struct alignas(16) Header {
    int kind;
    int size;
  };

  /// A message's place in memory: a C struct and its tail, with room for a header in front.
  struct Envelope {
    Array bytes;

    Header* header() const { return bytes.as<Header>(); }
    std::byte* body() const { return bytes.data() + sizeof(Header); }
  };

  /// `sender` is the rank that this one receives from, if there is any.
  TaggedMessages(const Context& context, Workload& workload, std::optional<int> sender);

  /// The kind and size of the message to send in this step. A receiver must not use it.
  Header next() const { return sent_by(workload_.rank); }
  /// How a method says what it has received, and where.
  void deliver(Header header, Envelope envelope) {
    delivered_ = header;
    delivered_in_ = envelope;
  }

  int kinds() const { return static_cast<int>(capacities.size()); }
  double mean_capacity() const;

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

  /// The most bytes that each kind can have, and the most of all.
  std::vector<int> capacities;
  int largest = 0;
  Envelope out;
  /// One for each kind, and each large enough for any.
  std::vector<Envelope> in;

 private:
  /// Each rank has its own place in the sequence, so a message gives no hint of its reply's kind.
  Header sent_by(int rank) const {
    return sequence_[(workload_.step + 29 * rank) % sequence_length];
  }

  static constexpr int sequence_length = 64;
  const Workload& workload_;
  std::optional<int> sender_;
  std::vector<Header> sequence_;
  Header delivered_{};
  Envelope delivered_in_;
};

/// Methods have send(), which sends `messages.next()` from `messages.out`; and receive(), which
/// finds out what comes, and tells `messages.deliver()`.
struct Tagged : RoundTrip {
  static constexpr auto experiment = "tagged";
  explicit Tagged(const Context& context) : RoundTrip(context), messages(context, *this, peer) {}
  Payload& payload() override { return messages; }

  TaggedMessages messages;
};

/// Broadcasts the same kinds of message from rank 0 to all others. Methods have run().
struct TaggedBcast : Workload {
  static constexpr auto experiment = "tagged_bcast";
  static constexpr int root = 0;

  explicit TaggedBcast(const Context& context)
      : Workload(context),
        messages(context, *this, rank == root ? std::nullopt : std::optional(root)) {}
  Payload& payload() override { return messages; }

  /// This rank's buffer for a broadcast of that kind.
  TaggedMessages::Envelope envelope(int kind) const {
    return rank == root ? messages.out : messages.in[kind];
  }

  TaggedMessages messages;
};

}  // namespace mpibench
