#pragma once

#include <mpi.h>

#include <string>
#include <string_view>

namespace mpibench::measure {

/// Ends the whole job, saying where it was, on a hang, an MPI error, a crash or a signal. It is
/// why no method checks a return code. There is one in a process, while MPI is running. It
/// works by signals, and has no thread, which MPI_THREAD_SINGLE would forbid.
class Watchdog {
 public:
  /// A point may take `timeout` seconds beyond its sampling time. Events that all ranks see, such
  /// as SIGINT, are reported only by the rank with `speaks_first`.
  Watchdog(double timeout, bool speaks_first);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Communicators inherit the error handler, but windows do not.
  static void watch_errors_of(MPI_Win window);
  /// A failure is also noted in this file, as "failed<TAB>id<TAB>method<TAB>cause".
  static void note_failures_in(const std::string& journal);

  /// `description` names the benchmark and the size; `id` stands for them in the journal.
  void enter_point(const std::string& description, const std::string& id, double max_time) const;
  /// `name` must outlive the point.
  static void enter_method(const char* name);
  static void leave_point();
  /// Stops the time-out's clock until resume(), while another side of a race has its turn.
  static void pause();
  static void resume();

  /// For a failure that only this rank knows of.
  [[noreturn]] static void abort_job(std::string_view cause);

 private:
  double timeout_;
};

/// Ends this process unless it is cancelled in time: for the phases in which MPI can't be asked to
/// abort the job, because it is starting or shutting down.
class Alarm {
 public:
  Alarm() = default;
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() { cancel(); }

  void set(double seconds, const char* cause);
  void cancel();
};

}  // namespace mpibench::measure
