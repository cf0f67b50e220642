#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace mpibench {

/// All bytes of a file. Throws InputError if it can't be read or is larger than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::int64_t limit);

/// Whether it is a regular file that is not empty.
bool has_content(const std::filesystem::path& path);

/// Whether it is a regular file of compiled code.
bool is_program(const std::filesystem::path& path);

/// The program that execvp would start for this name, or an empty path.
std::filesystem::path find_program(const std::string& name);

/// What a shell command prints.
std::string output_of(const std::string& command);

/// A path of the installation, given as seen from the program's folder and from the library's. So
/// an installation can be moved, and a user's own driver finds it too.
std::filesystem::path installed(const char* from_program, const char* from_library);

/// Remembers that this process works from the file, under whatever name.
void note_input(const std::filesystem::path& path);
/// The utf8_text of a file, which is noted as an input.
std::string read_input(const std::filesystem::path& path, std::int64_t limit);
/// Throws InputError if writing to `path` would destroy an input.
void refuse_if_input(const std::filesystem::path& path);

/// Writes through a second file, so that a kill or a full disk leaves the old text.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// Keeps other launches from writing to some files, for as long as this process lives.
class FileLocks {
 public:
  FileLocks() = default;
  FileLocks(const FileLocks&) = delete;
  FileLocks& operator=(const FileLocks&) = delete;
  ~FileLocks();

  /// Throws InputError if another process holds it. What is no regular file, or lies on a file
  /// system without locks, is passed over.
  void hold(const std::filesystem::path& path);

 private:
  /// Descriptors by device and inode.
  std::map<std::pair<std::uint64_t, std::uint64_t>, int> held_;
};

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
