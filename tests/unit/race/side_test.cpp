#include "race/side.hpp"

#include <gmock/gmock.h>

namespace mpibench::race {
namespace {

bool is_program(const char* command) { return Side{"a", command}.runs_program(); }

TEST(Side, RunsAProgramOnlyThroughOurTime) {
  EXPECT_TRUE(is_program("cd a && srun -n 8 /opt/bin/mpibench time --name x -- ./app --output y"));
  EXPECT_TRUE(is_program("time mpirun -np 2 \\\n own_driver time -- ./app"));
  EXPECT_FALSE(is_program("time mpirun -np 2 -- mpibench --scenario ci"));
  EXPECT_FALSE(is_program("cd a && time srun -- mpibench --scenario ci"));
  EXPECT_FALSE(is_program("mpirun -np 2 mpibench --scenario time"));
}

}  // namespace
}  // namespace mpibench::race
