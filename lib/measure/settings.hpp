#pragma once

namespace mpibench::measure {

enum class Buffers { reused, written, cold };

/// How a point is measured, whatever its experiment.
struct Settings {
  double precision = 0.02;
  double max_time = 0.25;
  Buffers buffers = Buffers::reused;
  /// Timed one at a time after a synchronisation, so that no rank runs ahead.
  bool collective = false;
  bool time_singly = false;
  bool start_by_clock = false;
  /// Whether the user named the methods. They then run even where the library gives wrong data.
  bool methods_named = false;
  /// Whether the launch's own ranks or threads share cores. Repeating a sample can't help then.
  bool shares_cores = false;
};

}  // namespace mpibench::measure
