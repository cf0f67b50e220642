#pragma once

#include "experiments/common/kit.hpp"
#include "measure/patience.hpp"

namespace mpibench::experiments {

/// An element's value follows from its place in the whole array.
class TransposePayload : public Payload {
 public:
  /// `stream` tells the groups' parts of the array apart.
  TransposePayload(const Transpose& data, Array before, int stream)
      : d(data), before_(before), stream_(stream) {}

  void write(Pass pass) override;
  void clear(Pass pass) override;
  Fault check(Pass pass) override;

 private:
  Stream stream_at(int64_t plane, int64_t row, int64_t column) const;
  /// Calls `visit(place in after, right bytes, row, first column)` for each piece that arrives.
  template <class Visit>
  void for_each_piece(Pass pass, Visit visit) const;

  const Transpose& d;
  Array before_;
  int stream_;
};

struct TransposeData : Transpose, measure::Divisible {
  explicit TransposeData(const Context& context);

  void prepare() override;
  Payload& payload() override { return *payload_; }
  bool divides(std::string_view method) const override { return method == "alltoallw"; }
  measure::Trial part_of(std::string_view method, double share) override;
  /// For a method that keeps this rank's rows elsewhere than in `before`.
  TransposePayload payload_from(Array its_rows) const { return {*this, its_rows, rank / members}; }

  /// Where a member's block starts among the packed blocks of all members, in elements.
  int sent_start(int peer) const {
    return static_cast<int>(planes * rows[member].count * columns[peer].first);
  }
  int received_start(int peer) const {
    return static_cast<int>(planes * rows[peer].first * columns[member].count);
  }
  std::byte* at(Array array, int64_t index) const { return array.data() + index * element.size; }

 private:
  mpi::Comm own_group_;
  std::optional<TransposePayload> payload_;
};

/// The product of `process_grid`, if it is given.
TeamRequest transpose_team(const Value& parameters);

}  // namespace mpibench::experiments
