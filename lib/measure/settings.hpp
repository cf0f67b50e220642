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
};

}  // namespace mpibench::measure
