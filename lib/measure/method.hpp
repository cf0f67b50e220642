#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "measure/workload.hpp"

namespace mpibench::measure {

/// A method as the harness sees it.
class Method {
 public:
  virtual ~Method() = default;

  virtual void begin() = 0;
  virtual void end() = 0;
  virtual void run_once() = 0;
  /// Advances the workload after each iteration.
  virtual void run_batch(int64_t iterations) = 0;

  virtual Payload& payload() = 0;
  virtual std::optional<double> sent_bytes() const = 0;
  virtual std::string note() const = 0;
  virtual bool has_setup() const = 0;
};

/// Inlines a method's code into the loop, so that an iteration has no indirect call.
///
/// `Code` is a struct, built as `Code{workload}`; building it is the set-up that `setup_us` times,
/// and may throw Skip. Besides what the workload's iterate() calls, it may have:
///   begin(), end()  untimed, around each sample: for what must not stay pending between them
///   payload()       if it keeps its data somewhere else than the other methods
///   sent_bytes()    if it sends more or less than the payload
///   note()          a remark for its row
template <class Data, class Code>
class Inlined final : public Method {
 public:
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"  // a method may leave the workload to its base
  explicit Inlined(Data& data) : data_(data), code_{data} {}
#pragma GCC diagnostic pop

  void begin() override {
    if constexpr (requires { data_.begin(code_); }) data_.begin(code_);
    if constexpr (requires { code_.begin(); }) code_.begin();
  }
  void end() override {
    if constexpr (requires { code_.end(); }) code_.end();
    if constexpr (requires { data_.end(); }) data_.end();
  }
  void run_once() override { data_.iterate(code_); }
  void run_batch(int64_t iterations) override {
    for (int64_t i = 0; i < iterations; ++i) {
      data_.iterate(code_);
      data_.advance();
    }
  }

  Payload& payload() override {
    if constexpr (requires { code_.payload(); }) return code_.payload();
    return data_.payload();
  }
  std::optional<double> sent_bytes() const override {
    if constexpr (requires { code_.sent_bytes(); }) return static_cast<double>(code_.sent_bytes());
    return std::nullopt;
  }
  std::string note() const override {
    if constexpr (requires { code_.note(); }) return code_.note();
    return {};
  }
  /// Set-up worth the name leaves something to free.
  bool has_setup() const override { return !std::is_trivially_destructible_v<Code>; }

 private:
  Data& data_;
  Code code_;
};

}  // namespace mpibench::measure
