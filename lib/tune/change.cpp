#include "tune/change.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "support/units.hpp"

namespace mpibench::tune {
namespace {

std::string range_words(SizeRange sizes) {
  if (sizes == SizeRange()) return "";
  return (sizes.from == 0 ? " up" : " from " + format_bytes(sizes.from)) + " to " +
         format_bytes(sizes.to);
}

}  // namespace

Candidate joined(Candidate first, const Candidate& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Candidate only(Candidate candidate, const std::string& subject) {
  std::erase_if(candidate, [&](const Change& change) { return change.subject != subject; });
  return candidate;
}

Candidate without(Candidate candidate, const std::string& subject) {
  std::erase_if(candidate, [&](const Change& change) { return change.subject == subject; });
  return candidate;
}

std::vector<std::string> subjects_of(const Candidate& candidate) {
  std::vector<std::string> subjects;
  for (const Change& change : candidate) {
    if (std::ranges::count(subjects, change.subject) == 0) subjects.push_back(change.subject);
  }
  return subjects;
}

std::string describe(const Candidate& candidate) {
  std::vector<std::string> parts;
  for (auto change = candidate.begin(); change != candidate.end();) {
    const std::string& label = change->label;
    SizeRange sizes = change->sizes;
    while (++change != candidate.end() && change->label == label && change->sizes.from == sizes.to)
      sizes.to = change->sizes.to;
    parts.push_back(label + range_words(sizes));
  }
  return join(parts, "; ");
}

}  // namespace mpibench::tune
