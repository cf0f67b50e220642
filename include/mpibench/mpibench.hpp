#pragma once

// All that a method or an experiment is written with. docs/own-method.md shows how. Source that
// uses these headers keeps compiling in later releases, unless it uses `detail`.

#include "mpibench/declare.hpp"
#include "mpibench/experiments.hpp"
#include "mpibench/mpi.hpp"
