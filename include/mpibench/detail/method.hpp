#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "mpibench/detail/thread_pool.hpp"
#include "mpibench/method.hpp"
#include "mpibench/workload.hpp"

namespace mpibench::detail {

/// Moves the workload on to its next buffers and its next step, after each iteration.
inline void advance(Workload& workload) {
  workload.memory.rotate();
  if (++workload.step == workload.profile.sequence) workload.step = 0;
}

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
  virtual std::optional<double> sent_bytes() = 0;
  virtual std::string note() = 0;
  virtual Figures figures() = 0;
};

/// Inlines a method's code into the loop, so that an iteration has no indirect call.
template <class Data, class Code>
class Inlined final : public Method {
 public:
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"  // a method may leave the workload to its base
  Inlined(Data& data, const Traits<Code>& traits) : data_(data), traits_(traits), code_{data} {
    data.template admit<Code>();
  }
#pragma GCC diagnostic pop

  void begin() override {
    data_.begin_sample();
    if constexpr (std::is_base_of_v<Threaded, Data>) data_.start_threads(code_);
    if (traits_.begin) traits_.begin(code_);
  }
  void end() override {
    if (traits_.end) traits_.end(code_);
    data_.end_sample();
  }
  void run_once() override {
    data_.iterate(code_);
    data_.memory.return_to_device();
  }
  void run_batch(int64_t iterations) override {
    for (int64_t i = 0; i < iterations; ++i) {
      run_once();
      advance(data_);
    }
  }

  Payload& payload() override { return traits_.payload ? traits_.payload(code_) : data_.payload(); }
  std::optional<double> sent_bytes() override {
    return traits_.sent_bytes ? std::optional(traits_.sent_bytes(code_)) : std::nullopt;
  }
  std::string note() override { return traits_.note ? traits_.note(code_) : ""; }
  Figures figures() override { return traits_.figures ? traits_.figures(code_) : Figures(); }

 private:
  Data& data_;
  const Traits<Code>& traits_;
  Code code_;
};

/// The place in the source of a declaration, for error messages.
struct Origin {
  const char* file;
  int line;
};

struct MethodEntry {
  std::string name;
  std::string summary;
  Role role;
  const char* idiom;
  bool by_name;
  const char* with_key;
  bool (*applies)(const Value& parameters);
  bool has_setup;
  Needs needs;
  std::function<std::unique_ptr<Method>(Workload&)> set_up;
  void (*declare_buffers)(Workload&);
  /// The name of a hook that the struct defines but its Traits omit, so that it would never run.
  const char* unnamed_hook;
  /// Whether it was declared with its experiment, and not added later with Extend.
  bool original;
  Origin origin;
  const std::type_info *code, *workload;
};

template <class Data, class Code>
void declare_buffers([[maybe_unused]] Workload& workload) {
  if constexpr (requires { typename Code::Buffers; })
    buffers<typename Code::Buffers>(static_cast<Data&>(workload));
}

template <class Code>
const char* unnamed_hook(const Traits<Code>& traits) {
  if (!traits.begin && requires(Code & code) { code.begin(); }) return "begin";
  if (!traits.end && requires(Code & code) { code.end(); }) return "end";
  if (!traits.payload && requires(Code & code) { code.payload(); }) return "payload";
  if (!traits.sent_bytes && requires(Code & code) { code.sent_bytes(); }) return "sent_bytes";
  if (!traits.note && requires(Code & code) { code.note(); }) return "note";
  if (!traits.figures && requires(Code & code) { code.figures(); }) return "figures";
  return nullptr;
}

}  // namespace mpibench::detail
