#pragma once

#include "results/catalogue.hpp"

namespace mpibench::scenario {

/// What the declarations say of the experiments' results.
const results::Catalogue& catalogue();

}  // namespace mpibench::scenario
