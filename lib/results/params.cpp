#include "results/params.hpp"

#include <utility>

#include "support/text.hpp"

namespace mpibench::results {
namespace {

constexpr auto hosts_key = "pair";

}  // namespace

std::string format_pairs(const Pairs& pairs) {
  std::string text;
  for (const auto& [key, value] : pairs) {
    text.append(text.empty() ? "" : ";").append(key).append("=").append(value);
  }
  return text;
}

Pairs parse_pairs(std::string_view text) {
  Pairs pairs;
  for (const std::string& pair : split(text, ';')) {
    const size_t equals = pair.find('=');
    pairs[pair.substr(0, equals)] = equals == std::string::npos ? "" : pair.substr(equals + 1);
  }
  return pairs;
}

const Params::Data& Params::nothing() {
  static const Data none;
  return none;
}

const Pairs& Params::pairs() const {
  std::optional<Pairs>& parsed = data().pairs;
  return parsed ? *parsed : parsed.emplace(parse_pairs(text()));
}

std::string Params::value(const std::string& key) const {
  const auto found = pairs().find(key);
  return found == pairs().end() ? "" : found->second;
}

Params Params::with_hosts(const std::string& host_a, const std::string& host_b) const {
  Pairs more = pairs();
  more[hosts_key] = host_a + ':' + host_b;
  return format_pairs(more);
}

// There may be a million pairs of hosts, so these two keep no parsed copy.

Params Params::without_hosts() const {
  if (text().find(hosts_key) == std::string::npos) return *this;
  Pairs rest = parse_pairs(text());
  return rest.erase(hosts_key) > 0 ? format_pairs(rest) : *this;
}

std::string Params::hosts() const { return parse_pairs(text())[hosts_key]; }

void KeyComparison::add(const Pairs& pairs) {
  if (std::exchange(is_first_, false)) shared_ = pairs;
  for (const auto& pair : pairs) seen_.insert(pair.first);
  std::erase_if(shared_, [&](const auto& pair) {
    const auto own = pairs.find(pair.first);
    return own == pairs.end() || own->second != pair.second;
  });
}

std::set<std::string> KeyComparison::differing() const {
  std::set<std::string> keys = seen_;
  for (const auto& pair : shared_) keys.erase(pair.first);
  return keys;
}

Pairs KeyComparison::distinctive(Pairs pairs) const {
  for (const auto& pair : shared_) pairs.erase(pair.first);
  return pairs;
}

}  // namespace mpibench::results
