#include "race/request.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "race/protocol.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace mpibench::race {
namespace {

/// Open MPI's launcher passes only variables with this prefix on to other hosts.
constexpr const char* request_variable = "OMPI_MPIBENCH_REQUEST";

}  // namespace

std::string Request::as_flags() const {
  return (sides > 0 ? fmt::format(" {} {}", sides_flag, sides) : "") +
         (launch.empty() ? "" : " --launch " + launch) + " --output " + shell_word(output);
}

std::string Request::as_export() const {
  const std::string text =
      fmt::format("{} {} {} {:d} {} {}", sides, turn ? static_cast<int>(*turn) : -1, patience,
                  asks_for_folder, launch.empty() ? "-" : launch, output);
  return fmt::format("export {}={}", request_variable, shell_word(text));
}

std::optional<Request> take_request() {
  const char* text = std::getenv(request_variable);
  if (text == nullptr) return std::nullopt;
  std::istringstream words(text);
  ::unsetenv(request_variable);
  Request request;
  int turn = -1;
  words >> request.sides >> turn >> request.patience >> request.asks_for_folder >> request.launch;
  if (!std::getline(words >> std::ws, request.output, '\0'))
    throw InputError(std::string(request_variable) + ": was not set by this version of mpibench");
  if (turn >= 0) request.turn = turn;
  if (request.launch == "-") request.launch.clear();
  return request;
}

}  // namespace mpibench::race
