#pragma once

// All that a method or an experiment is written with. docs/guides/own-method.md shows how. What
// that page shows keeps compiling in later releases. The namespace `detail` is the harness's own.

#include "mpibench/declare.hpp"
#include "mpibench/experiments.hpp"
#include "mpibench/mpi.hpp"
