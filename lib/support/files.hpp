#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace mpibench {

/// A whole input file. Throws InputError if it can't be read or is larger than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::int64_t limit);

/// Output whose every failure, a full disk included, is a RunError.
class OutputFile {
 public:
  enum class Mode { create, overwrite, append };

  /// Makes missing folders. With `create`, an existing file throws FileExists.
  OutputFile(std::filesystem::path path, Mode mode);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Hands all of the text to the system at once, or none of it: a part is taken back.
  void write(std::string_view text);
  /// Reports the errors that a network file system holds back until now.
  void close();

  const std::filesystem::path& path() const { return path_; }

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace mpibench
