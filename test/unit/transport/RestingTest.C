// Cells that stand still are left out, and that changes no bit
#include "transport/Tracers.h"

namespace poet::test
{
namespace
{
const Box long_box{{192, 24, 1}, {1, 1, 1}};

std::vector<double>
spot(const Grid::Cell & cell)
{
  const bool is_inside = std::abs(cell.centroid[0] - 20) < 2 && std::abs(cell.centroid[1] - 8) < 2;
  return {is_inside ? 1. : 0., 0.1};
}

std::size_t
changedRows(const ChangeLog & log, ChangeLog::Bookmark since)
{
  std::size_t count = 0;
  log.forChanged(since, [&](std::size_t first, std::size_t end) { count += end - first; });
  return count;
}

/// A reaction in the last row of cells, far from the spot
void
disturb(Tracers & run)
{
  const std::size_t cell = run.grid.owned - 30;
  run.cells.stateOf(cell)[1] *= 1.5;
  if (run.cells.state_changes)
    run.cells.state_changes->touch(cell);
}

/// Beside a transport that is made anew for each step, and so knows of no cell that it stands still
void
expectSameBits(const Box & box, const Settings & settings, double dt, double most_changed)
{
  Tracers run(box, settings, {0, 0.1}, spot, MPI_COMM_SELF);
  ChangeLog log(run.grid.owned);
  run.cells.state_changes = &log;
  for (int step = 0; step < 4; ++step)
  {
    if (step == 2)
      disturb(run);
    Tracers fresh(box, settings, {0, 0.1}, spot, MPI_COMM_SELF);
    for (Tracers * one : {&run, &fresh})
      one->transport.setInflow(0, {step == 3 ? 0.5 : 0, 0.1});
    fresh.cells.state = run.cells.state;
    fresh.run(1, dt);
    const auto before = log.bookmark();
    run.transport.advance(
        {run.field, dt, run.water, run.water, step == 0}, run.cells, run.crossings);
    ASSERT_EQ(run.cells.state, fresh.cells.state) << step;
    EXPECT_GT(changedRows(log, before), 0U);
    const double at_inlet = step == 3 ? box.cells[1] * static_cast<double>(ChangeLog::block) : 0;
    EXPECT_LE(changedRows(log, before), most_changed * run.grid.owned + at_inlet) << step;
  }
}
} // namespace

TEST(Resting, AdvectionLeavesOutCellsFarFromAPlume)
{
  expectSameBits(long_box, uniform({1, 0.3, 0}, {"left", "bottom"}), 2.5, 0.3);
}

TEST(Resting, SoDoesDispersionWithCrossTerms)
{
  auto settings = uniform({1, 0.3, 0}, {"left", "bottom"});
  settings.transport.longitudinal_dispersivity = 0.4;
  settings.transport.transverse_dispersivity = 0.04;
  expectSameBits(long_box, settings, 0.7, 0.6);
}

TEST(Resting, EachSchemeAroundWellsKeepsItsBits)
{
  const Box box{{40, 14, 1}, field_box.spacing, field_box.block};
  for (const double dispersivity : {0., 0.01, 3.})
    forEachScheme(
        [&](Settings settings)
        {
          settings.transport.longitudinal_dispersivity = dispersivity;
          expectSameBits(box, settings, 3e4, 1);
        });
}
} // namespace poet::test
