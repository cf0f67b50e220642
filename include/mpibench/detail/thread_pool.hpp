#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace mpibench::detail {

/// Marks a workload whose start_threads(method) has to run before each sample.
struct Threaded {};

/// Threads that do one job each time they are told to. They wait by spinning, as an application's
/// would, and so exist only during a sample.
class ThreadPool {
 public:
  /// Starts threads 1 to `threads` - 1, which call `job(thread)`. The caller is thread 0.
  template <class Job>
  void start(int threads, Job job) {
    released_ = finished_ = 0;
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, job, thread] {
        for (std::int64_t done = 0;; ++done, ++finished_) {
          while (released_ == done) std::this_thread::yield();
          if (released_ < 0) return;
          job(thread);
        }
      });
    }
  }

  void release() {
    if (!workers_.empty()) ++released_;
  }
  void wait() const {
    if (workers_.empty()) return;
    while (finished_ < released_ * std::ssize(workers_)) std::this_thread::yield();
  }
  void stop() {
    released_ = -1;
    for (std::thread& worker : workers_) worker.join();
    workers_.clear();
  }

 private:
  std::vector<std::thread> workers_;
  alignas(64) std::atomic<std::int64_t> released_ = 0;
  alignas(64) std::atomic<std::int64_t> finished_ = 0;
};

}  // namespace mpibench::detail
