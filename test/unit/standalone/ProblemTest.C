#include "standalone/HostFixture.h"

namespace poet
{
namespace
{
using ProblemTest = HostFixture;
using Times = std::vector<double>;

Times
timesOf(const ExecutionerBlock & steps)
{
  Times times;
  for (double time = steps.startTime(); !steps.isOver(static_cast<int>(times.size()), time);)
    times.push_back(time += steps.stepFrom(time));
  return times;
}

TEST_F(ProblemTest, FillsTheSettings)
{
  const auto settings = problemWith("RT/Cache/mode=DIGITS;RT/Cache/logarithm=off;"
                                    "RT/Cache/digits=+5e0;RT/Boundaries/inlet/boundary=0")
                            .settings;
  EXPECT_EQ(settings.cache.mode, CacheSettings::Mode::Digits);
  EXPECT_FALSE(settings.cache.logarithm);
  EXPECT_EQ(settings.cache.digits, 5U);
  EXPECT_EQ(settings.chemistry.input, "test/tests/input/tracer.pqi");
  EXPECT_EQ(settings.chemistry.database, "phreeqc.dat");
  EXPECT_EQ(settings.zones.at(0).path, "ReactiveTransport/Zones/rock");
  EXPECT_FALSE(settings.zones.at(0).reactants.kinetics);
  EXPECT_EQ(settings.boundaries.at(0).sides, std::vector<std::string>{"left"});
}

TEST_F(ProblemTest, ResolvesPathsFromTheFileThatNamesThem)
{
  written("own.dat", "");
  const auto extra =
      written("extra.i", "[ReactiveTransport/Chemistry] database = own.dat input = 'é a.pqi' []");
  const auto problem = problemWith(extra);
  EXPECT_EQ(problem.settings.chemistry.database, folder + "/own.dat");
  EXPECT_EQ(problem.settings.chemistry.input, folder + "/é a.pqi");
  EXPECT_EQ(problem.outputs.recorder.base, folder + "/extra_out");
}

TEST_F(ProblemTest, ReadsOnlyActiveBlocks)
{
  const std::string second = "RT/Boundaries/other/nonsense=1;";
  for (const char * choice : {"RT/Boundaries/active=inlet", "RT/Boundaries/inactive=other"})
    EXPECT_EQ(problemWith(second + choice).settings.boundaries.size(), 1U);
  EXPECT_TRUE(problemWith("RT/Boundaries/active=").settings.boundaries.empty());
  EXPECT_EQ(problemWith("RT/inactive=Flow").settings.flow.model, FlowSettings::Model::None);
}

TEST_F(ProblemTest, StepsAsMooseDoes)
{
  const auto times = [&](const std::string & changes)
  { return timesOf(problemWith("Executioner/num_steps=100;" + changes).executioner); };
  const std::string sequence = "Executioner/TimeStepper/type=TimeSequenceStepper;"
                               "Executioner/TimeStepper/time_sequence=0 1 3 7;";
  EXPECT_EQ(times("Executioner/num_steps=2;Executioner/start_time=5"), (Times{15, 25}));
  EXPECT_EQ(times("Executioner/end_time=25"), (Times{10, 20, 25}));
  EXPECT_EQ(times("Executioner/end_time=1;Executioner/dt=0.1").size(), 10U);
  EXPECT_EQ(times("Executioner/num_steps=0"), Times{});
  EXPECT_EQ(times(sequence), (Times{1, 3, 7}));
  EXPECT_EQ(times(sequence + "Executioner/end_time=5"), (Times{1, 3, 5}));
  EXPECT_EQ(times(sequence + "Executioner/end_time=9;Executioner/dtmax=3"), (Times{1, 3, 6, 7, 9}));
  EXPECT_EQ(times("Executioner/end_time=8;Executioner/TimeSteppers/a/type=ConstantDT;"
                  "Executioner/TimeSteppers/a/dt=4"),
            (Times{4, 8}));
}

TEST_F(ProblemTest, NamesOutputsAsMooseDoes)
{
  const auto outputs = problemWith("Outputs/exodus=true;Outputs/interval=4;Outputs/end/type=Exodus;"
                                   "Outputs/end/execute_on=final;Outputs/cp/type=Checkpoint;"
                                   "Outputs/cp/time_step_interval=3;Outputs/table/type=CSV")
                           .outputs;
  ASSERT_EQ(outputs.exodus.size(), 2U);
  EXPECT_EQ(outputs.exodus[0].file, "test/tests/input/tracer_out.e");
  EXPECT_TRUE(outputs.exodus[0].isDue(8, false) && !outputs.exodus[0].isDue(9, false));
  EXPECT_EQ(outputs.exodus[1].file, "test/tests/input/tracer_end.e");
  EXPECT_TRUE(outputs.exodus[1].isDue(9, true) && !outputs.exodus[1].isDue(0, false));
  EXPECT_EQ(outputs.recorder.checkpoint_interval, 3U);
  EXPECT_EQ(outputs.recorder.csv_base, "test/tests/input/tracer_table");
  EXPECT_EQ(outputs.recorder.csv_interval, 4U);
}

TEST_F(ProblemTest, TakesTheFlagsOfTheTestHarness)
{
  EXPECT_EQ(problemWith("--error;--error-override;--no-gdb-backtrace;--color;off;--n-threads=2;"
                        "--disable-perf-graph-live;--compute-device=cpu;--distributed-mesh;"
                        "--timing;Outputs/perf_graph=true;-options_left;0;Mesh/grid/nx=9")
                .mesh.total_cells,
            9);
  EXPECT_EQ(problemWith("--allow-unused;RT/Cache/speed=1").warnings.size(), 1U);
  EXPECT_EQ(CommandLine({"-i", "a.i", "dt=1.i", "--recover", "x=1"}).inputs.size(), 2U);
  EXPECT_EQ(CommandLine({"--recover", "base", "-i", "a.i"}).recover, "base");
}

TEST_F(ProblemTest, Refuses)
{
  const std::string stepper = "Executioner/TimeStepper/type=TimeSequenceStepper;";
  const std::map<std::string, std::string> refusals = {
      {"--chek-input", "Did you mean '--check-input'?"},
      {"--error;stray", "Name an input file with -i"},
      {"-i", "-i needs the name"},
      {"-recover", "Did you mean '--recover'?"},
      {"absent.i", "Cannot read the input file absent.i: No such file"},
      {"test", "Cannot read the input file test: Is a directory"},
      {"unused=1", "no ${...} uses it"},
      {"RT/Cache/tolerence=1",
       "command line: ReactiveTransport/Cache/tolerence: Unknown "
       "parameter. Did you mean 'tolerance'?"},
      {"--allow-unused;--error-unused;RT/Cache/speed=1", "Unknown parameter"},
      {"RT/Zones/porosity=1", "belong in a sub-block"},
      {"RT/Cahce/mode=off", "Unknown block. Did you mean 'Cache'?"},
      {"Kernels/heat/type=Diffusion", "Any other block needs the MOOSE build"},
      {"RT/Multiphysics/temperature=T", "needs the MOOSE build"},
      {"Executioner/solve_type=NEWTON", "Any other parameter needs the MOOSE build"},
      {"Executioner/type=Steady", "Any other type needs the MOOSE build"},
      {"RT/Zones/active=rok", "There is no sub-block [rok]. Did you mean 'rock'?"},
      {"RT/Zones/inactive=rock", "Zones: This block is required, with at least one sub-block"},
      {"RT/inactive=Chemistry", "Chemistry: This block is required"},
      {"inactive=ReactiveTransport", "ReactiveTransport: This block is required"},
      {"inactive=Mesh", "Mesh: This block is required"},
      {"inactive=Executioner", "Executioner: This block is required"},
      {"RT/Zones/new/porosity=0.1", "Zones/new/solution: This parameter is required"},
      {"RT/Chemistry/input=", "It is empty"},
      {"RT/Zones/rock/porosity=25", "25 is out of range: it must be at least 0 and at most 1"},
      {"RT/Zones/rock/porosity=0,25", "Write decimals with a point"},
      {"RT/Zones/rock/porosity=nan", "'nan' is not a finite number"},
      {"RT/Zones/rock/solution=1.5", "not a whole number"},
      {"RT/Snapshots/interval=-1", "not a whole number from 0"},
      {"RT/Cache/logarithm=maybe", "neither true nor false"},
      {"RT/Cache/mode=of",
       "'of' is none of: tolerance, equations, digits, off. Did you mean 'off'?"},
      {"RT/Flow/darcy_velocity=1 0", "not three numbers"},
      {"Executioner/dt=0", "must be above 0"},
      {"Executioner/end_time=-1", "is before start_time"},
      {"Executioner/start_time=1e30", "too short to advance the time"},
      {stepper + "Executioner/TimeStepper/time_sequence=1 3 2", "but 2 follows 3"},
      {stepper + "Executioner/TimeSteppers/a/type=ConstantDT", "More than one time stepper"},
      {"Outputs/a/file_base=b", "Outputs/a/type: This parameter is required"},
      {"Outputs/a/type=Exodus;Outputs/a/execute_on=LINEAR", "'LINEAR' is none of"},
      {"Outputs/exodus=true;Outputs/out/type=Exodus", "Another output already writes"},
      {"Outputs/csv=true;Outputs/a/type=CSV", "A second output of type CSV"}};
  for (const auto & [changes, message] : refusals)
    expectRefusal(changes, message);

  expectFault([] { CommandLine({}); }, "No input file is named");
  const auto bare = written("bare.i",
                            "[Executioner]\n type = Transient\n[]\n"
                            "[ReactiveTransport/Flow]\n model = uniform\n[]");
  const auto readBare = [&]
  {
    Input input(comm, {bare}, {});
    Problem(comm, CommandLine({"-i", bare}), input);
  };
  expectFault(readBare, "bare.i:1: Executioner: The run would never end");
  expectFault(readBare,
              "bare.i:4: ReactiveTransport/Flow/darcy_velocity: This parameter is required");
}
} // namespace
} // namespace poet
