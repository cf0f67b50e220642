#pragma once

#include <filesystem>
#include <functional>

#include "tune/change.hpp"
#include "tune/facts.hpp"

namespace mpibench::tune {

/// The variables and the rules file that make a candidate's changes.
class Environment {
 public:
  /// The rules file gets the name `<rules_stem>.<a hash of its text>.rules`, so that it never
  /// replaces other rules. `launcher` decides how variables are passed on to other hosts.
  Environment(const Candidate& candidate, const Facts& baseline,
              const std::filesystem::path& rules_stem, const std::string& launcher);

  /// Lines of `export NAME=value`. Those of each subject follow the lines that `comment` gives it.
  std::string exports(const std::function<std::string(const std::string&)>& comment = {}) const;
  std::vector<std::string> variable_names() const;
  /// Both are empty if it has no rules.
  const std::string& rules() const { return rules_; }
  const std::filesystem::path& rules_path() const { return rules_path_; }

  /// Why these facts, from a launch in this environment, don't show it to be in effect.
  std::optional<std::string> doubt_from(const Facts& found, const Facts& baseline) const;

 private:
  struct Section {
    std::vector<std::string> subjects;
    std::map<std::string, std::string> variables = {};
  };

  void set(const std::string& name, const std::string& value);
  /// With the changes so far, as MPI_T would show it.
  std::string value_of(const std::string& name, const Facts& baseline) const;
  void add_rules(const Candidate& ruled, const Facts& baseline, const std::filesystem::path& stem);
  void add_forwarding(const std::string& launcher);

  std::vector<Section> sections_;
  std::string rules_, forwarding_;
  std::filesystem::path rules_path_;
};

/// `text` as comment lines of a shell script.
std::string as_comment(const std::string& text);

}  // namespace mpibench::tune
