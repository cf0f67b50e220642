#pragma once

#include "experiments/common/reduction.hpp"

namespace mpibench::experiments {

using Access = Rma::Access;
/// In the order of Access.
const std::vector<std::string>& access_names();

struct RmaData : Rma {
  explicit RmaData(const Context& context);

  void begin_sample() override { in_sample = true; }
  void end_sample() override { in_sample = false; }
  std::unique_ptr<Window> make_window(Epochs epochs) override;

  void require_no_turns() const {
    if (alternates)
      throw Skip("a target takes no part under a lock, so the ranks can't take turns");
  }

  /// The windows' memory. There is none where the library allocates it.
  std::optional<Array> exposed;
  /// `device` if either end is there, or else `managed` if either is that.
  std::optional<Space> device_space;
  bool in_sample = false;
};

/// A window, and what must be in it afterwards. Its owner reads and writes it
/// only while no access epoch is open.
class Exposed final : public Rma::Window {
 public:
  /// With `on_host`, the window lies on that copy of the target's array.
  Exposed(RmaData& data, Rma::Epochs epochs, std::optional<Array> on_host = {});

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

  operator MPI_Win() const override { return window_; }

 private:
  template <class Use>
  void locally(Use use);
  void write_window(Pass pass);
  mpi::Window make_window(std::optional<Array> on_host);

  RmaData& d;
  Rma::Epochs epochs_;
  std::byte* base_ = nullptr;
  Array exposed_;
  mpi::Window window_;
  /// These validate the accesses that move bytes, and `operands_` those that add.
  Parcels origin_, target_;
  Operands operands_;
};

}  // namespace mpibench::experiments
