#pragma once

namespace mpibench::run {

struct BuildInfo {
  const char* version;
  const char* commit;
  const char* compiler;
  const char* flags;
  bool optimised;
};

/// Written by cmake/build_info.cmake.
extern const BuildInfo build_info;

}  // namespace mpibench::run
