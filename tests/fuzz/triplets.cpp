#include "fuzz.hpp"
#include "layout/section.hpp"

void try_input(std::string_view text) { require(mpibench::layout::parse_triplet(text).step != 0); }
