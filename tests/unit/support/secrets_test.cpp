#include "support/secrets.hpp"

#include <gmock/gmock.h>

namespace mpibench {
namespace {

TEST(Secrets, TuningVariablesAreNeitherCredentialsNorALaunchersOwn) {
  for (const char* name : {"OMPI_MCA_btl_vader_eager_limit", "UCX_TLS", "UCX_IB_PKEY", "PSM2_PKEY",
                           "UCX_RKEY_PTR_SEG_SIZE", "MPIR_CVAR_CH4_NUM_VCIS"})
    EXPECT_TRUE(is_tuning_variable(name)) << name;
  for (const char* name : {"HOME", "OMPI_MCA_orte_precondition_transports", "FI_PSM2_UUID",
                           "I_MPI_HYDRA_UUID", "UCX_API_TOKEN", "OMPI_MCA_mpi_job_key",
                           "UCX_NET_PASS", "UCX_NET_PASS2", "FI_APIKEY", "I_MPI_DB_PW"})
    EXPECT_FALSE(is_tuning_variable(name)) << name;
}

TEST(Secrets, AValueIsKeptOnlyIfItIsKnownToBeHarmless) {
  for (const auto& [name, value] :
       std::map<std::string, std::string>{{"UCX_IB_PKEY", "0x8001"},
                                          {"UCX_RNDV_THRESH", "intra:32k,inter:auto"},
                                          {"UCX_SEG_SIZE", "8KB"},
                                          {"UCX_NET_DEVICES", "mlx5_0:1"},
                                          {"UCX_ANYTHING", "y"},
                                          {"I_MPI_ADJUST_BCAST", "4:0-100;3"},
                                          {"I_MPI_FABRICS", "shm:ofi"},
                                          {"btl", "^tcp"},
                                          {"coll_tuned_dynamic_rules_filename", "/a@2/b.rules"}})
    EXPECT_EQ(public_value(name, value), value);
  EXPECT_EQ(public_value("UCX_NET_LOGIN", "hunter2"), "[hidden]");
  EXPECT_EQ(public_value("UCX_PKEY", "BEGIN PRIVATE"), "[hidden]");
  EXPECT_EQ(public_value("UCX_NET_PASS", "1234"), "[hidden]");
  EXPECT_EQ(public_value("UCX_ID", std::string(32, '7')), "[hidden]");
  EXPECT_EQ(public_value("UCX_LOG_FILE", "ftp://me:p@ss@host/a?sig=1"),
            "ftp://[hidden]@host/a?[hidden]");
}

TEST(Secrets, ACommandKeepsWhatExplainsItsResult) {
  for (const char* command : {"mpirun -np 2 --mca btl self,tcp --bind-to core -x "
                              "UCX_IB_PKEY=0x8001 mpibench --scenario ci",
                              "cd old && OMP_NUM_THREADS=4 srun --overlap -n8 --mpi=pmix "
                              "$HOME/bin/mpibench time -- ./app",
                              "module load mpich/4 ; mpiexec.hydra -genv UCX_TLS rc -ppn 4 ./own "
                              "--scenario a.toml --force",
                              "flux run -N 2 mpibench --filter 'a|b' --set sizes=8,64"})
    EXPECT_EQ(public_command(command), command);
  EXPECT_EQ(public_command("TOKEN=a mpirun -np 8 -x KEY=b mpibench time -- ./app -np 3 c"),
            "TOKEN=[hidden] mpirun -np 8 -x KEY=[hidden] mpibench time -- ./app [hidden]");
}

TEST(Secrets, ACommandLosesEverythingElse) {
  for (const char* command :
       {"A=hunter2 mpirun mpibench", "export A='x hunter2'; env db=hunter2 mpirun mpibench",
        "A=$(echo hunter2) B=`x hunter2 y` C=\"$(x \"y; hunter2\")\" mpirun",
        "mpirun --password hunter2 mpibench --password=hunter2 hunter2",
        "mpirun --switch ./app hunter2 -x hunter2 -n hunter2",
        "mpirun -genv A hunter2 -env B=hunter2 --mca a_pass hunter2 mpibench",
        "srun --export=ALL,A=hunter2 --export=A=1,B=hunter2 mpibench",
        "srun --export=UCX_TLS=rc,B=hunter2 mpibench",
        "login -phunter2 --set a=hunter2 hunter2 && mpirun mpibench",
        "git clone https://me:hunter2@host/a; cd a",
        "mpibench --tag from=https://hunter2@host --scenario ci",
        "mpibench time -- A=hunter2 ./app", "./own time -- ./app --scenario hunter2",
        "ssh host 'A=hunter2 mpirun mpibench'",
        "login --user $(id) hunter2 \\\n hunter2 2>&1 hunter2", "login <<END\nhunter2\nEND",
        "login 'a; hunter2", "true # a; hunter2"})
    EXPECT_THAT(public_command(command), testing::Not(testing::HasSubstr("hunter2"))) << command;
}

}  // namespace
}  // namespace mpibench
