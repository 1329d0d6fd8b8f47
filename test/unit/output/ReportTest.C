#include "output/Report.h"

#include "flow/Box.h"

#include <nlohmann/json.hpp>

namespace poet::test
{
namespace
{
TEST(Report, NamesTheZonesThatTheEquationsDoNotCover)
{
  Report report;
  report.obstacles = {{"sand", ""}, {"brine", "It uses Pitzer's model."}};
  const auto zones = nlohmann::json::parse(report.json())["equations"];
  EXPECT_EQ(zones["sand"].dump(), R"({"reason":null,"used":true})");
  EXPECT_EQ(zones["brine"].dump(), R"({"reason":"It uses Pitzer's model.","used":false})");
  EXPECT_HAS(report.text(), "zone brine: It uses Pitzer's model.");

  report.obstacles = {{"sand", "This mode does not use them."}};
  EXPECT_EQ(report.text().find("sand"), std::string::npos);
}

TEST(Report, WarnsOfAnErrorAboveTheTolerance)
{
  Report report;
  report.tolerance = 1e-3;
  report.summary.estimate = {9e-4, "Ca"};
  EXPECT_TRUE(nlohmann::json::parse(report.json())["warnings"].empty());
  report.summary.estimate = {2e-3, "Ca"};
  EXPECT_EQ(nlohmann::json::parse(report.json())["warnings"].size(), 1);
  EXPECT_HAS(report.text(), "The estimated error is above Cache/tolerance");
}
} // namespace
} // namespace poet::test
