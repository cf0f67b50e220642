#include "tune/environment.hpp"

#include <gmock/gmock.h>

#include "tune/candidates.hpp"
#include "tune/table.hpp"

namespace mpibench::tune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

const std::string forced_bcast = "OMPI_MCA_coll_tuned_bcast_algorithm";

Facts with_values(const std::map<std::string, std::string>& values) {
  Facts facts;
  for (const auto& [name, value] : values) facts.variables[name] = {{value}, value, true};
  return facts;
}

Environment binomial_bcast(const Facts& baseline) {
  return {{{.subject = "bcast", .rule = Change::Rule{4, {100, 200}, {6}}}},
          baseline,
          "/a/site",
          "mpirun"};
}

TEST(Environment, AForcedAlgorithmStaysOutsideOurSizes) {
  const Environment environment = binomial_bcast(with_values(
      {{rules_switch, "1"}, {forced_bcast, "3"}, {forced_bcast + "_segmentsize", "64"}}));
  const Rules rules(environment.rules());
  EXPECT_EQ(rules.at(7, 4, 100).algorithm, 6);
  EXPECT_EQ(rules.at(7, 4, 200), (Rules::Choice{3, 0, 64}));
  EXPECT_EQ(rules.at(7, 5, 100).algorithm, 3);
  EXPECT_THAT(environment.exports(), HasSubstr("export " + forced_bcast + "=0\n"));
}

TEST(Environment, TurningRulesOnWakesNoAlgorithmThatLayDormant) {
  const std::string forced_reduce = "OMPI_MCA_coll_tuned_reduce_algorithm";
  const Environment environment =
      binomial_bcast(with_values({{rules_switch, "0"}, {forced_bcast, "3"}, {forced_reduce, "2"}}));
  EXPECT_EQ(Rules(environment.rules()).at(7, 4, 200).algorithm, 0);
  EXPECT_THAT(environment.exports(), HasSubstr("export " + forced_reduce + "=0\n"));
}

TEST(Environment, ASettingHasToShowOnEveryRank) {
  const std::string name = "OMPI_MCA_btl_tcp_eager_limit";
  const Facts baseline = with_values({{name, "65536"}});
  const Environment environment({{name, "", {{name, "1024"}}}}, baseline, "site", "mpirun");
  Facts found = with_values({{name, "1024"}});
  EXPECT_EQ(environment.doubt_from(found, baseline), std::nullopt);
  EXPECT_THAT(environment.doubt_from(baseline, baseline),
              Optional(HasSubstr("launcher overrides")));
  found.variables[name].value = "65536";
  EXPECT_THAT(environment.doubt_from(found, baseline), Optional(HasSubstr("still reads 65536")));
  found.variables[name].is_known = false;
  EXPECT_THAT(environment.doubt_from(found, baseline), Optional(HasSubstr("the library has no")));
  found.disagreements[name] = "n3";
  EXPECT_THAT(environment.doubt_from(found, baseline), Optional(HasSubstr("does not reach n3")));
}

TEST(Environment, DoesNotCopyTheValuesThatTheLauncherPassesOnAlready) {
  ::setenv("OMPI_MCA_mca_base_env_list", "TOKEN=hunter2", 1);
  const Environment environment({{"", "", {{"UCX_TLS", "sm"}}}}, {}, "site", "mpirun");
  ::unsetenv("OMPI_MCA_mca_base_env_list");
  EXPECT_THAT(environment.exports(), testing::Not(HasSubstr("hunter2")));
}

TEST(Environment, AValueOfOnesOwnStaysText) {
  const OwnSetting setting("UCX_TLS=self\\,sm, $(id)");
  EXPECT_THAT(setting.values, ElementsAre("self,sm", "$(id)"));
  const Environment environment(candidates_for({setting}, {}).back(), {}, "site", "mpirun");
  EXPECT_THAT(environment.exports(), HasSubstr("export UCX_TLS='$(id)'\n"));
  EXPECT_THROW(OwnSetting("a;b=1"), InputError);
}

}  // namespace
}  // namespace mpibench::tune
