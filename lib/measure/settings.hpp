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
  /// By the user, who then sees for themselves what the library gets wrong.
  bool methods_named = false;
  /// Whether the launch's own ranks or threads take each other's cores, as no repeat can mend.
  bool shares_cores = false;
};

}  // namespace mpibench::measure
