// Compiles only if our declarations of CUDA's driver API agree with the toolkit's.

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string_view>
#include <type_traits>

#include "device/cuda.hpp"

namespace {

using namespace mpibench::device::cuda;

/// Our name for one of the toolkit's types.
template <class T>
struct Ours : std::type_identity<T> {};
template <class T>
struct Ours<T*> : std::type_identity<typename Ours<T>::type*> {};
template <>
struct Ours<CUresult> : std::type_identity<Result> {};
template <>
struct Ours<CUctx_st> : std::type_identity<OpaqueContext> {};
template <>
struct Ours<CUstream_st> : std::type_identity<OpaqueStream> {};
template <>
struct Ours<CUevent_st> : std::type_identity<OpaqueEvent> {};
template <>
struct Ours<CUmod_st> : std::type_identity<OpaqueModule> {};
template <>
struct Ours<CUfunc_st> : std::type_identity<OpaqueFunction> {};
template <>
struct Ours<const CUDA_MEMCPY2D> : std::type_identity<const Copy2d> {};
template <class... Parameters>
struct Ours<CUresult(Parameters...)>
    : std::type_identity<Result(typename Ours<Parameters>::type...)> {};

#define TEXT(name) #name
#define SYMBOL_OF(name) std::string_view(TEXT(name))
// The header names each call's newest symbol. The driver keeps those of the older forms.
#define CHECK(name, suffix, version, ...)                                                      \
  static_assert(std::is_same_v<Ours<PFN_##name##_v##version>::type, Result (*)(__VA_ARGS__)>); \
  static_assert(SYMBOL_OF(name) == #name #suffix ||                                            \
                std::string_view(#name) == "cuMemPrefetchAsync");
MPIBENCH_CUDA_CALLS(CHECK)

static_assert(sizeof(CUresult) == sizeof(Result) && success == CUDA_SUCCESS);
static_assert(attach_global == CU_MEM_ATTACH_GLOBAL && non_blocking == CU_STREAM_NON_BLOCKING);
static_assert(without_timing == CU_EVENT_DISABLE_TIMING && unified_memory == CU_MEMORYTYPE_UNIFIED);

#define SAME_PLACE(ours, theirs) \
  static_assert(offsetof(Copy2d, ours) == offsetof(CUDA_MEMCPY2D, theirs))
static_assert(sizeof(Copy2d) == sizeof(CUDA_MEMCPY2D));
SAME_PLACE(from.memory_type, srcMemoryType);
SAME_PLACE(from.address, srcDevice);
SAME_PLACE(from.pitch, srcPitch);
SAME_PLACE(to.memory_type, dstMemoryType);
SAME_PLACE(to.address, dstDevice);
SAME_PLACE(to.pitch, dstPitch);
SAME_PLACE(width, WidthInBytes);
SAME_PLACE(height, Height);

}  // namespace
