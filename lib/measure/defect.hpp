#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mpibench::measure {

/// A known fault of the MPI library in use.
struct Defect {
  enum class Effect { crash, wrong_data };

  Effect effect;
  std::string cause;
};

/// A workload in which some methods meet such a fault. They are skipped: always for a crash, and
/// for wrong data unless the user has named them.
struct KnownDefects {
  virtual ~KnownDefects() = default;
  virtual std::optional<Defect> defect(std::string_view method) const = 0;
};

}  // namespace mpibench::measure
