#pragma once

#include "report/advice_words.hpp"

namespace mpibench::report {

// Which value of a key, or which setting, is best at each size.

/// "bandwidth (2 ranks), by window".
std::string title(const analysis::KeySweep& sweep);
Sentences sentences(const analysis::KeySweep& sweep);

}  // namespace mpibench::report
