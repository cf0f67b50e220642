#include "experiments/common/defects.hpp"

#include "system/mpi/library.hpp"

namespace mpibench::experiments {

std::optional<Defect> defect_of_datatype(const layout::Layout& layout) {
  const auto steps_back_a_byte = [](const layout::Layout& part) {
    const auto* vector = std::get_if<layout::Vector>(&part.node());
    return vector != nullptr && vector->count > 1 && vector->byte_stride() == -1;
  };
  if (!mpi::library_is("Open MPI", "4", "6") || !any_part(layout, steps_back_a_byte))
    return std::nullopt;
  return Defect{Defect::Effect::wrong_data,
                "Open MPI sends the wrong bytes for a stride of -1 byte"};
}

}  // namespace mpibench::experiments
