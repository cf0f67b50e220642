#pragma once

#include <mpi.h>

#include <string_view>

#include "support/value.hpp"

namespace mpibench::layout {

/// One of the predefined element types. There is one object for each, so compare addresses.
struct Element {
  std::string_view name;
  int size;
  int alignment;
  MPI_Datatype type;
};

/// By its own name ("f64"), or its C or MPI spelling, in any letter case.
const Element& parse_element(const Value& name);

}  // namespace mpibench::layout
