// Asks the program's own interpreter, through functions that every CPython from 3.9 on exports.

#include "program/record/python.hpp"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

namespace mpibench::record {
namespace {

template <class Function>
Function* exported(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_DEFAULT, name));
}

struct Interpreter {
  int (*is_running)() = exported<int()>("Py_IsInitialized");
  int (*lock)() = exported<int()>("PyGILState_Ensure");
  void (*unlock)(int) = exported<void(int)>("PyGILState_Release");
  void* (*current_frame)() = exported<void*()>("PyEval_GetFrame");
  void* (*caller_of)(void*) = exported<void*(void*)>("PyFrame_GetBack");
  void* (*code_of)(void*) = exported<void*(void*)>("PyFrame_GetCode");
  int (*line_of)(void*) = exported<int(void*)>("PyFrame_GetLineNumber");
  /// From 3.11 on. Much quicker than the line, which has to be searched for.
  int (*instruction_of)(void*) = exported<int(void*)>("PyFrame_GetLasti");
  void* (*attribute)(void*,
                     const char*) = exported<void*(void*, const char*)>("PyObject_GetAttrString");
  const char* (*utf8_of)(void*) = exported<const char*(void*)>("PyUnicode_AsUTF8");
  void (*clear_error)() = exported<void()>("PyErr_Clear");
  void (*keep)(void*) = exported<void(void*)>("Py_IncRef");
  void (*release)(void*) = exported<void(void*)>("Py_DecRef");

  std::string text_of(void* object, const char* name) const {
    void* value = attribute(object, name);
    const char* text = value != nullptr ? utf8_of(value) : nullptr;
    if (text == nullptr) clear_error();
    std::string copy = text != nullptr ? text : "?";
    release(value);
    return copy;
  }
};

constexpr size_t depth = 3, most_python_stacks = 8192;

/// Holds the interpreter's lock, and the innermost frames.
class PythonStack {
 public:
  /// Each frame's code object, and the place in it.
  using Places = std::array<std::pair<void*, int>, depth>;

  explicit PythonStack(const Interpreter& interpreter)
      : python_(interpreter), state_(python_.lock()) {
    python_.keep(frames_[0] = python_.current_frame());
    for (size_t i = 0; i < depth && frames_[i] != nullptr; ++i) {
      const auto place_of =
          python_.instruction_of != nullptr ? python_.instruction_of : python_.line_of;
      places[i] = {python_.code_of(frames_[i]), place_of(frames_[i])};
      if (i + 1 < depth) frames_[i + 1] = python_.caller_of(frames_[i]);
    }
  }
  PythonStack(const PythonStack&) = delete;
  PythonStack& operator=(const PythonStack&) = delete;
  ~PythonStack() {
    for (size_t i = 0; i < depth && frames_[i] != nullptr; ++i) {
      python_.release(places[i].first);
      python_.release(frames_[i]);
    }
    python_.unlock(state_);
  }

  /// It keeps the code objects, so that no other gets their addresses.
  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    for (size_t i = 0; i < depth && frames_[i] != nullptr; ++i) {
      python_.keep(places[i].first);
      const std::string path = python_.text_of(places[i].first, "co_filename");
      all.push_back(python_.text_of(places[i].first, "co_name") + " (" +
                    path.substr(path.rfind('/') + 1) + ':' +
                    std::to_string(python_.line_of(frames_[i])) + ')');
    }
    return all;
  }

  Places places{};

 private:
  const Interpreter& python_;
  int state_;
  std::array<void*, depth> frames_{};
};

}  // namespace

const std::vector<std::string>* python_lines() {
  static const Interpreter python;
  static auto& known = *new std::map<PythonStack::Places, std::vector<std::string>>;
  static std::mutex mutex;  // not every interpreter has a lock of its own
  if (python.caller_of == nullptr || python.is_running() == 0) return nullptr;
  const PythonStack stack(python);
  if (stack.places[0].first == nullptr) return nullptr;
  std::unique_lock lock(mutex);
  if (const auto found = known.find(stack.places); found != known.end()) return &found->second;
  if (known.size() >= most_python_stacks) return nullptr;
  lock.unlock();  // the interpreter may switch threads in a call
  std::vector<std::string> lines = stack.lines();
  lock.lock();
  return &known.try_emplace(stack.places, std::move(lines)).first->second;
}

bool is_pickle(const void* buffer, std::int64_t bytes) {
  std::array<unsigned char, 3> seen{};
  if (bytes < 4) return false;
  auto* const start = static_cast<char*>(const_cast<void*>(buffer));
  const iovec to{seen.data(), seen.size()};
  const std::array<iovec, 2> from{{{start, 2}, {start + bytes - 1, 1}}};
  // The kernel copies them, and so memory that the host can't read is an error and no crash.
  if (::process_vm_readv(::getpid(), &to, 1, from.data(), from.size(), 0) != 3) return false;
  constexpr unsigned char protocol_follows = 0x80;
  return seen[0] == protocol_follows && seen[1] >= 2 && seen[1] <= 9 && seen[2] == '.';
}

}  // namespace mpibench::record
