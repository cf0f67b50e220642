#pragma once

#include <map>
#include <string>
#include <vector>

namespace mpibench::results::import {

/// The warnings of an import, gathered so that one serves all the files to which it applies.
class Remarks {
 public:
  /// Remarks of one `kind` are worded like the first. By default each text is a kind.
  void add(const std::string& place, const std::string& text, const std::string& kind = {});
  /// For a table that was left out.
  void add_loss(const std::string& place, const std::string& text);
  /// For a table that was never printed.
  void add_failure(const std::string& place, const std::string& text);

  int losses() const { return losses_; }
  /// "a.out:3: has no rows; likewise b.out:3 and c.out:9".
  std::vector<std::string> warnings() const;

 private:
  struct Remark {
    std::string text;
    std::vector<std::string> places;
  };
  std::vector<Remark> remarks_;
  std::map<std::string, size_t> kinds_;
  int losses_ = 0;
};

}  // namespace mpibench::results::import
