#pragma once

#include <string>

#include "layout/layout.hpp"

namespace mpibench::show {

// C99 functions whose names start with `name`. They need <mpi.h>, <stddef.h> and <string.h>.

/// `MPI_Datatype NAME_datatype(void)`, which gives a committed type.
std::string datatype_code(const layout::Layout& layout, const std::string& name);

/// `NAME_pack(buffer, packed)` and `NAME_unpack(packed, buffer)`, as plain loops.
std::string loop_code(const layout::Layout& layout, const std::string& name);

}  // namespace mpibench::show
