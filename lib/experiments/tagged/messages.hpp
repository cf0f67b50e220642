#pragma once

#include "experiments/common/kit.hpp"

namespace mpibench::experiments {

using Header = TaggedMessages::Header;
using Envelope = TaggedMessages::Envelope;

Parameter kinds_parameter();
/// `kinds`, if none of them has a tail.
const Value* sized_by_kinds(const Value& parameters);

}  // namespace mpibench::experiments
