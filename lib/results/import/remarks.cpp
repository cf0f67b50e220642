#include "results/import/remarks.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpibench::results::import {

void Remarks::add(const std::string& place, const std::string& text, const std::string& kind) {
  const auto [entry, added] = kinds_.try_emplace(kind.empty() ? text : kind, remarks_.size());
  if (added) remarks_.push_back({text});
  std::vector<std::string>& places = remarks_[entry->second].places;
  if (places.empty() || places.back() != place) places.push_back(place);
}

void Remarks::add_loss(const std::string& place, const std::string& text) {
  add(place, text + ", and was left out");
  ++losses_;
}

void Remarks::add_failure(const std::string& place, const std::string& text) {
  add(place, text + ", so a run failed");
  ++losses_;
}

std::vector<std::string> Remarks::warnings() const {
  constexpr std::ptrdiff_t most_places = 10;
  std::vector<std::string> sentences;
  for (const auto& [text, places] : remarks_) {
    const auto end = places.begin() + std::min(most_places, std::ssize(places));
    std::vector<std::string> others(places.begin() + 1, end);
    if (end != places.end()) others.push_back(std::to_string(places.end() - end) + " more");
    sentences.push_back(places[0] + ": " + text +
                        (others.empty() ? "" : "; likewise " + listed(others, "and")));
  }
  return sentences;
}

}  // namespace mpibench::results::import
