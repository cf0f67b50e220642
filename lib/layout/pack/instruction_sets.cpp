#include "layout/pack/targets.hpp"

#include <hwy/targets.h>

#include "layout/pack/kernels.hpp"
#include "support/text.hpp"

namespace mpibench::layout {
namespace {

/// Asked once, before any choice has hidden the others.
const std::vector<int64_t>& available() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::string name_of(int64_t target) {
  if (target == HWY_SCALAR || target == HWY_EMU128) return "portable";
  std::string name = lower(hwy::TargetName(target));
  return name.starts_with("avx3") ? name.replace(0, 4, "avx512") : name;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const int64_t target : available()) names.push_back(name_of(target));
  return names;
}

std::string instruction_set() { return name_of(hwy::SupportedAndGeneratedTargets().front()); }

void use_instruction_set(const std::string& name) {
  for (const int64_t target : available()) {
    if (name_of(target) == name) return hwy::SetSupportedTargetsForTest(target);
  }
  throw InputError(unknown_name("instruction set", name, instruction_sets()));
}

}  // namespace mpibench::layout
