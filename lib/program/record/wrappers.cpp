// The wrappers, from the table in calls.hpp.
//
// Fortran's bindings call either MPI_* or PMPI_*, depending on the library, so both are wrapped.
// That way the library converts Fortran's handles, MPI_BOTTOM and MPI_IN_PLACE, and each call
// counts once.

#include "program/record/collectives.hpp"
#include "program/record/messages.hpp"
#include "program/record/recorder.hpp"

namespace {

using namespace mpibench::record;

template <size_t index, class... Parameters>
std::tuple_element_t<index, std::tuple<Parameters...>> parameter_of(int (*)(Parameters...));

}  // namespace

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define PARAMETER(function, i) decltype(parameter_of<i>(function)) a##i
#define ARGUMENT(unused, i) a##i
#define LIST1(f, x) f(x, 0)
#define LIST2(f, x) LIST1(f, x), f(x, 1)
#define LIST3(f, x) LIST2(f, x), f(x, 2)
#define LIST4(f, x) LIST3(f, x), f(x, 3)
#define LIST5(f, x) LIST4(f, x), f(x, 4)
#define LIST6(f, x) LIST5(f, x), f(x, 5)
#define LIST7(f, x) LIST6(f, x), f(x, 6)
#define LIST8(f, x) LIST7(f, x), f(x, 7)
#define LIST9(f, x) LIST8(f, x), f(x, 8)
#define LIST10(f, x) LIST9(f, x), f(x, 9)
#define LIST11(f, x) LIST10(f, x), f(x, 10)
#define LIST12(f, x) LIST11(f, x), f(x, 11)

#define HANDLER(handler) [](auto& call, auto... arguments) { handlers::handler(call, arguments...); }
#define WRAPPER(symbol, name, arity, handler)                                                   \
  extern "C" int symbol(LIST##arity(PARAMETER, symbol)) {                                       \
    static auto* const next = reinterpret_cast<decltype(&symbol)>(next_function(#symbol));      \
    return intercept(Call::name, next, {__builtin_return_address(0), __builtin_frame_address(0)}, \
                     handler, LIST##arity(ARGUMENT, ));                                         \
  }
#define SMALL(name, arity)                                                                      \
  WRAPPER(MPI_##name, name, arity, on_##name) WRAPPER(PMPI_##name, name, arity, on_##name)
#if MPI_VERSION >= 4
#define LARGE(name, arity) SMALL(name, arity)                                                   \
  WRAPPER(MPI_##name##_c, name, arity, on_##name) WRAPPER(PMPI_##name##_c, name, arity, on_##name)
#else
#define LARGE SMALL
#endif

#ifdef MPIBENCH_WRAPS_MPI_4_CALLS
#define NEW SMALL
#define NEW_LARGE LARGE
#else
#define NEW(name, arity)
#define NEW_LARGE(name, arity)
#endif
#define WRAP(name, arity, handler, forms)                                                       \
  [[maybe_unused]] constexpr auto on_##name = HANDLER(handler);                                 \
  forms(name, arity)

MPIBENCH_RECORDED_CALLS(WRAP)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
