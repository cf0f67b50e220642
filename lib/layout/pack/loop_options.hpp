#pragma once

// Include first in a file of copy loops. GCC would add a copy of each loop for a stride of one
// byte, which never occurs here, take that copy for the hot one, and leave the real one unaligned
// and short of registers: up to twice as slow.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC optimize("no-version-loops-for-strides")
#endif
