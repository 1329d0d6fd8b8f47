// All that a new process needs: one class, and one line that puts it in the list

#include "flow/Box.h"
#include "output/OutputFixture.h"
#include "process/Process.h"
#include "process/ProcessContext.h"
#include "simulation/RunControl.h"
#include "simulation/Simulation.h"
#include "storage/Hdf5.h"

namespace poet::test
{
namespace
{
/// Each cell counts the seconds that it has been through
class Ageing : public Process
{
public:
  explicit Ageing(ProcessContext & context) : _age(context.state.add({"age"}))
  {
    context.state.show({"age", "s", &_age});
  }

  Stage stage() const override { return Stage::Reaction; }

  void advance(const Interval & interval) override
  {
    for (double & age : _age.change())
      age += interval.dt;
  }

private:
  Field & _age;
};

struct AgeingRun
{
  explicit AgeingRun(const std::string & base, const std::string & start_from = "")
    : grid(cells()),
      simulation(MPI_COMM_WORLD, settings(start_from), grid, options()),
      control(simulation, output(base))
  {
  }

  /// With outlines, which the mesh's file needs
  static Grid cells()
  {
    Grid grid = Box{{4, 1, 1}}.part();
    for (int cell = 0; cell < grid.owned; ++cell)
    {
      grid.outlines.push_back({Shape::Segment, 2 * cell});
      for (const auto vertex : {grid.cells[cell].id, grid.cells[cell].id + 1})
      {
        grid.corners.push_back(static_cast<int>(grid.vertices.size()));
        grid.vertices.push_back({static_cast<double>(vertex), 0, 0});
        grid.vertex_ids.push_back(vertex);
      }
    }
    return grid;
  }

  static Simulation::Options options()
  {
    Simulation::Options options;
    options.more_processes = {[](auto & context) { return std::make_unique<Ageing>(context); }};
    return options;
  }

  static Settings settings(const std::string & start_from)
  {
    Settings settings;
    settings.chemistry.database = "phreeqc.dat";
    settings.chemistry.input = "test/unit/simulation/tracers.pqi";
    settings.cache.mode = CacheSettings::Mode::Off;
    settings.zones = {zoneOf(0.25, 1e-9)};
    settings.coupling.tolerance = 1e-3;
    settings.checkpoints.start_from = start_from;
    settings.observations = {{"well", "", Point{0.5, 0.5, 0.5}, {"age"}}};
    return settings;
  }

  static OutputOptions output(const std::string & base)
  {
    OutputOptions output;
    output.base = base;
    output.checkpoint_interval = 1;
    return output;
  }

  void step(double dt)
  {
    simulation.step(simulation.limitStep(dt), control.readCells(true));
    control.record(true);
  }

  std::vector<double> ages() const { return gather(grid, simulation.field("age")); }

  Grid grid;
  Simulation simulation;
  RunControl control;
};

using NewProcess = OutputFixture;

TEST_F(NewProcess, ItsFieldIsRolledBackCheckpointedRestoredAndWritten)
{
  const auto all = [](double age) { return std::vector<double>(4, age); };
  const auto base = folder + "/run";
  {
    AgeingRun run(base);
    run.control.start();
    run.step(2);
    EXPECT_EQ(run.ages(), all(2)) << "trial steps must leave no trace";
    run.simulation.step(5, {});
    EXPECT_EQ(run.ages(), all(7));
    run.simulation.rollback();
    EXPECT_EQ(run.ages(), all(2));
    run.control.finish();
  }
  {
    AgeingRun run(base);
    run.control.recover();
    run.step(1);
    EXPECT_EQ(run.control.columnNames().back(), "well_age");
    EXPECT_EQ(run.control.columns().back(), 3);
    run.control.finish();
  }
  const Hdf5Reader snapshot(base + "_000002.h5");
  EXPECT_EQ(snapshot.whole<double>("/fields/age"), all(3));
  EXPECT_EQ(snapshot.text("/fields/age", "units"), "s");

  AgeingRun next(folder + "/next", base);
  next.control.start();
  EXPECT_EQ(next.ages(), all(3));
  EXPECT_EQ(next.simulation.time(), 0);
}
} // namespace
} // namespace poet::test
