#pragma once

#include "program/recognise/questions.hpp"

// What the files that make questions share.

namespace mpibench::recognise {

using Words = std::vector<std::string>;

/// The methods, with the program's own first.
Words led_by(const std::string& used, Words methods);

/// The sizes of the first operation's parts, scaled to that total.
std::vector<std::int64_t> part_sizes(const profile::Tally& tally, std::int64_t total);

/// `call` is in lower case, without "MPI_".
Question collective_question(const Joined& entry, const std::string& call, int ranks,
                             Shapes& shapes);

}  // namespace mpibench::recognise
