#pragma once

#include "run/crew.hpp"

namespace mpibench::run {

/// The rounds of disjoint pairs that one size of a `links` series takes.
int rounds_of_links(const scenario::Series& series, const measure::Machine& machine);

/// Measures the pairs round by round, and then each suspect again, alone.
Report measure_links(Crew& crew, const Launch& launch, Order order);

}  // namespace mpibench::run
