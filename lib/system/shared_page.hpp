#pragma once

#include <cstddef>

#include "system/mpi/harness.hpp"

namespace mpibench::system {

/// A page of zeros that ranks of one node share. It comes from the system, not from MPI, where a
/// shared window that fails on one rank leaves the others hanging.
class SharedPage {
 public:
  /// Collective.
  explicit SharedPage(const mpi::Harness& ranks);
  SharedPage(const SharedPage&) = delete;
  SharedPage& operator=(const SharedPage&) = delete;
  ~SharedPage();

  /// Null on all ranks if any of them failed to map the page.
  void* data() const { return usable_ ? mapped_ : nullptr; }

 private:
  void* mapped_;
  bool usable_ = false;
};

}  // namespace mpibench::system
