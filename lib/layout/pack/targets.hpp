#pragma once

// Include before Highway, so that every file is compiled for the same instruction sets. These
// would add compile time and no speed, since the kernels only move bytes.
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3_DL)
