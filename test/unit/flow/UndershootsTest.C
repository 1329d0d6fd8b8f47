#include "transport/Undershoots.h"

#include "flow/Box.h"
#include "parallel/Reduce.h"

#include <numeric>

namespace poet::test
{
namespace
{
/// Mends two cations and their anion in a row of cells whose water grows along it
std::array<std::vector<double>, 3>
mended(const std::vector<double> & sodium, bool & is_mended)
{
  const Grid grid = Box{{static_cast<int>(sodium.size()), 1, 1}}.part();
  Domain domain(MPI_COMM_WORLD, grid);
  std::vector<double> water, rows;
  for (int cell = 0; cell < grid.owned; ++cell)
  {
    const auto id = grid.cells[cell].id;
    water.push_back(1 + static_cast<double>(id));
    rows.insert(rows.end(),
                {sodium[id], static_cast<double>(id), sodium[id] + static_cast<double>(id)});
  }
  const auto left = mendUndershoots(domain, water, {false, false, true}, rows);
  is_mended = !anyOver(domain.comm, left.has_value());
  std::array<std::vector<double>, 3> columns;
  for (std::size_t place = 0; place < rows.size(); ++place)
    columns[place % 3].push_back(rows[place]);
  for (auto & column : columns)
    column = gather(grid, column);
  return columns;
}

double
molesOf(const std::vector<double> & concentration)
{
  std::vector<double> water(concentration.size());
  std::iota(water.begin(), water.end(), 1);
  return std::inner_product(water.begin(), water.end(), concentration.begin(), 0.);
}

TEST(Undershoots, AreFilledFromTheNeighboursWithoutNewMolesOrCharge)
{
  const std::vector<double> before{
      0.01, -0.02, -0.03, 0, 0.05, -0.1, 0.3, 0.9, 1, 1, 1, 1, 1, 1, 1, 1};
  bool is_mended = false;
  const auto [sodium, potassium, bromide] = mended(before, is_mended);
  EXPECT_TRUE(is_mended);
  EXPECT_NEAR(molesOf(sodium), molesOf(before), 1e-12);
  for (std::size_t cell = 0; cell < before.size(); ++cell)
  {
    EXPECT_GE(sodium[cell], -2e-13);
    EXPECT_NEAR(sodium[cell] + potassium[cell], bromide[cell], 1e-13);
  }
  EXPECT_EQ(potassium[12], 12);
}

TEST(Undershoots, StayWhereThereIsTooLittleInAll)
{
  bool is_mended = true;
  mended({0.1, -1, 0.1}, is_mended);
  EXPECT_FALSE(is_mended);
}
} // namespace
} // namespace poet::test
