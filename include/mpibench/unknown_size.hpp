#pragma once

#include <cstddef>
#include <vector>

#include "mpibench/detail/thread_pool.hpp"
#include "mpibench/workload.hpp"

namespace mpibench {

/// Each sender sends rank 0 a message for each of its threads, and gets as many back. Methods
/// have `void send(const Outgoing&)` and `Arrival receive(std::byte* buffer)`. With `exchange =
/// "both"`, `void start(const Outgoing&, MPI_Request* two)` takes the place of send(): it may use
/// two requests, which are waited for after the receives.
struct UnknownSize : Workload, Payload, detail::Threaded {
  static constexpr auto experiment = "unknown_size";

  /// The spare bytes in front of every buffer, where a method may put a header.
  static constexpr int headroom = 64;

  /// What a sending method is given.
  struct Outgoing {
    std::byte* data;
    int size;
    int to;
    /// Unique among the messages under way to that rank, for a method that sends a second part.
    int body_tag;
  };
  /// What a receiving method learns.
  struct Arrival {
    int size;
    int source;
  };

  explicit UnknownSize(const Context& context);

  Payload& payload() override { return *this; }
  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

  /// The size of this step's message. Only senders and the reference method may use it.
  int true_size() const { return sizes_[step]; }

  template <class Code>
  void admit() const {
    if (both_ways && !starts<Code>)
      throw Skip("has no start(); give it one, or set exchange = \"ping_pong\"");
  }

  template <class Code>
  void iterate(Code& method) {
    if constexpr (starts<Code>) {
      if (both_ways) return exchange(method);
    }
    if (rank != 0) send_all(method);
    receive_all(method);
    if (rank == 0) send_all(method);
  }
  template <class Code>
  void start_threads(Code& method) {
    pool_.start(threads, [this, &method](int thread) { receive_share(method, thread); });
  }
  void end_sample() override { pool_.stop(); }

  const bool both_ways;
  const int threads;
  /// The most that a receiver must expect. Every buffer has room for a length after that.
  const int max_size;
  const int inline_size;
  /// The rank to receive from, or MPI_ANY_SOURCE.
  const int source;

 private:
  struct alignas(64) Slot {
    Array buffer;
    Arrival arrival;
  };

  template <class Code>
  static constexpr bool starts = requires(Code& method, MPI_Request* two) {
    method.start(Outgoing{}, two);
  };

  int first_peer() const { return rank == 0 ? 1 : 0; }

  template <class Code>
  void send_all(Code& method) {
    for (int peer = first_peer(); peer < first_peer() + peers_; ++peer) {
      for (int i = 1; i <= threads; ++i) method.send({out_[0].data(), true_size(), peer, tag + i});
    }
  }
  template <class Code>
  void exchange(Code& method) {
    for (int i = 0; i < threads; ++i) {
      method.start({out_[i].data(), true_size(), first_peer(), tag + 1 + i},
                   &requests_[size_t{2} * i]);
    }
    receive_all(method);
    MPI_Waitall(2 * threads, requests_.data(), MPI_STATUSES_IGNORE);
  }

  template <class Code>
  void receive_all(Code& method) {
    pool_.release();
    receive_share(method, 0);
    pool_.wait();
  }

  template <class Code>
  void receive_share(Code& method, int thread) {
    for (int i = thread * peers_; i < (thread + 1) * peers_; ++i) {
      slots_[i].arrival = method.receive(slots_[i].buffer.data());
    }
  }

  const int peers_;
  std::vector<int> sizes_;
  /// One for each message that is under way at a time.
  std::vector<Array> out_;
  std::vector<MPI_Request> requests_;
  std::vector<Slot> slots_;
  detail::ThreadPool pool_;
};

}  // namespace mpibench
