#pragma once

#include "experiments/kit.hpp"
#include "experiments/unknown_size/thread_pool.hpp"

namespace mpibench::experiments {

/// Each sender sends rank 0 a message for each of its threads, and gets as many back.
struct UnknownSize : Workload, Payload {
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
  struct alignas(64) Slot {
    Array buffer;
    Arrival arrival;
  };

  explicit UnknownSize(const Context& context);

  Payload& payload() override { return *this; }
  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

  /// For senders and the reference alone.
  int true_size() const { return sizes_[step]; }
  /// The mean of `bytes_for(size)` over the sequence.
  template <class Function>
  double mean_of(Function bytes_for) const {
    double sum = 0;
    for (const int size : sizes_) sum += static_cast<double>(bytes_for(size));
    return sum / static_cast<double>(sizes_.size());
  }

  template <class Method>
  void iterate(Method& method) {
    if (rank != 0) send_all(method);
    pool_.release();
    receive_share(method, 0);
    pool_.wait();
    if (rank == 0) send_all(method);
  }
  template <class Method>
  void begin(Method& method) {
    pool_.start(threads, [this, &method](int thread) { receive_share(method, thread); });
  }
  void end() { pool_.stop(); }

  const int threads;
  /// The most that a receiver must expect. Every buffer has room for a length after that.
  const int max_size;
  const int inline_size;
  /// The rank to receive from, or MPI_ANY_SOURCE.
  const int source;

 private:
  int first_peer() const { return rank == 0 ? 1 : 0; }

  template <class Method>
  void send_all(Method& method) {
    for (int peer = first_peer(); peer < first_peer() + peers_; ++peer) {
      for (int i = 1; i <= threads; ++i) method.send({out_.data(), true_size(), peer, tag + i});
    }
  }
  template <class Method>
  void receive_share(Method& method, int thread) {
    for (int i = thread * peers_; i < (thread + 1) * peers_; ++i) {
      slots_[i].arrival = method.receive(slots_[i].buffer.data());
    }
  }

  const int peers_;
  std::vector<int> sizes_;
  Array out_;
  std::vector<Slot> slots_;
  ThreadPool pool_;
};

}  // namespace mpibench::experiments
