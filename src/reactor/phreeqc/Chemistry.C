#include "reactor/phreeqc/Chemistry.h"

#include "model/Error.h"
#include "model/Text.h"
#include "reactor/phreeqc/Balance.h"
#include "reactor/phreeqc/Borrowing.h"
#include "reactor/phreeqc/Columns.h"
#include "reactor/phreeqc/Fingerprint.h"
#include "reactor/phreeqc/Guesses.h"
#include "reactor/phreeqc/InitialMoles.h"
#include "reactor/phreeqc/Shares.h"
#include "reactor/phreeqc/Solver.h"
#include "reactor/phreeqc/SystemReader.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace poet
{
namespace
{
struct Zone
{
  Cell defined;                ///< by the PHREEQC file
  Guesses::Guess equilibrated; ///< its cell at time 0
  Guesses guesses;             ///< made when they are first needed
  ReactantBinding reactants;
  ReportBinding report;
  std::vector<double> initial;
  double temperature = 0;
  bool reads_step = false, reads_clock = false;
  std::string signature;
};

bool
allFinite(const std::vector<double> & values)
{
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}
} // namespace

struct Chemistry::Implementation
{
  explicit Implementation(const ReactorSettings & settings);
  Implementation(const ReactorSettings & settings,
                 Phreeqc & borrowed,
                 const std::vector<Cell> & cells,
                 const std::set<std::string> & elements);

  void addZones(const std::vector<Cell> & cells,
                const ReactorSettings & settings,
                LayoutBuilder & builder);
  void readSolutions(const ReactorSettings & settings);
  void readCallable();
  void scaleInitialMoles(std::vector<Cell> & cells, const std::string & parameter);
  std::vector<BasicProgram> ratesOf(const Cell & cell, const ReactorSettings::Zone & zone);
  void addZone(Cell cell, const ReactorSettings::Zone & settings, LayoutBuilder & builder);

  void checkRates(const Zone & zone, const ReactorSettings::Zone & settings);
  void makeGuesses(int zone);

  Cell
  cellOf(const Conditions & conditions, const double * state, const Guesses::Guess & guess) const;
  /// Leaves the result in `next` and `reported`, and returns the cell that it was read from
  std::optional<Cell> solve(const Conditions & conditions,
                            const double * state,
                            const Guesses::Guess & guess,
                            const Attempt & attempt,
                            const std::function<void()> & observe = {});

  Worker worker;
  std::optional<Borrowing> borrowing;
  std::string database_name;
  DatabaseFile database_file;
  std::vector<std::string> files;
  PhreeqcText input;
  std::map<std::string, std::string> callable, fingerprint;
  StateLayout layout;
  std::unique_ptr<SolutionBinding> solution_binding;
  std::unique_ptr<Columns> columns;
  std::unique_ptr<Solver> solver;
  std::vector<Zone> zones;
  std::map<int, std::vector<double>> solutions;
  std::map<int, double> solution_temperatures;
  std::vector<double> next, reported; ///< of the last solve
  std::string failure;
  double cell_volume = 1;
};

Chemistry::Implementation::Implementation(const ReactorSettings & settings)
  : database_name(settings.chemistry.database)
{
  const std::string & path = settings.chemistry.path;
  const ValueOf values = takenValues(settings.chemistry);
  const PhreeqcText database = readDatabase(database_name, path + "/database", &files, values);
  database_file = identifyDatabase(database_name);
  input = readPhreeqcFile(settings.chemistry.input, path + "/input", &files, values);
  for (const auto & note : removeDesktopBlocks(input, database_name))
    worker.warn(note);
  worker.loadDatabase(database, path + "/database");
  worker.runInput(input, path + "/input");

  Phreeqc & phreeqc = worker.phreeqc();
  readCallable();
  columns = std::make_unique<Columns>(worker, callable, path + "/input");
  std::vector<Cell> cells;
  std::vector<BasicProgram> rates;
  for (const auto & zone : settings.zones)
  {
    cells.push_back(defineCell(phreeqc, zone, !settings.chemistry.cell_solution));
    for (auto & rate : ratesOf(cells.back(), zone))
      rates.push_back(std::move(rate));
  }
  fingerprint = fingerprintOf(database, input, rates);
  if (settings.chemistry.rescaled)
    scaleInitialMoles(cells, path + "/input");

  LayoutBuilder builder(phreeqc, layout);
  solution_binding = std::make_unique<SolutionBinding>(phreeqc, layout);
  readSolutions(settings);
  clearReactants(phreeqc);
  using Units = ChemistrySettings::Units;
  const Units units = settings.chemistry.output_units;
  solver = std::make_unique<Solver>(worker,
                                    layout,
                                    examine(rates).properties || columns->needs().properties ||
                                        units == Units::MolPerLitre || units == Units::MgPerLitre);
  addZones(cells, settings, builder);
}

Chemistry::Implementation::Implementation(const ReactorSettings & settings,
                                          Phreeqc & borrowed,
                                          const std::vector<Cell> & cells,
                                          const std::set<std::string> & elements)
{
  borrowing.emplace(worker, borrowed).begin();
  readCallable();
  columns = std::make_unique<Columns>(worker);
  // The layout has the elements of all that PHREEQC holds
  for (const auto & element : elements)
    borrowed.Rxn_solution_map[0].Get_totals()[element] = 1;
  for (std::size_t i = 0; i < cells.size(); ++i)
    putCell(Cell(cells[i]), borrowed, static_cast<int>(i) + 1);
  LayoutBuilder builder(borrowed, layout);
  solution_binding = std::make_unique<SolutionBinding>(borrowed, layout);
  clearReactants(borrowed);
  solver = std::make_unique<Solver>(worker, layout, true);
  addZones(cells, settings, builder);
  borrowing->end();
}

void
Chemistry::Implementation::addZones(const std::vector<Cell> & cells,
                                    const ReactorSettings & settings,
                                    LayoutBuilder & builder)
{
  for (std::size_t i = 0; i < cells.size(); ++i)
    addZone(cells[i], settings.zones[i], builder);
  columns->addTo(builder);
  for (Zone & zone : zones)
    if (settings.cache.usesEquations())
      builder.addGuesses(mostGuessed(layout, zone.reactants));
  for (std::size_t i = 0; i < zones.size(); ++i)
  {
    zones[i].initial.resize(layout.width());
    checkRates(zones[i], settings.zones[i]);
  }
}

void
Chemistry::Implementation::readCallable()
{
  for (const auto * program : worker.phreeqc().calculate_value)
    callable[program->name] = program->commands;
}

void
Chemistry::Implementation::scaleInitialMoles(std::vector<Cell> & cells,
                                             const std::string & parameter)
{
  PhreeqcText text;
  for (Cell & cell : cells)
    for (std::size_t k = cell.kinetics ? cell.kinetics->Get_kinetics_comps().size() : 0; k-- > 0;)
    {
      int place = 0;
      const auto & name = cell.kinetics->Get_kinetics_comps()[k].Get_rate_name();
      const auto & rate = *worker.phreeqc().rate_search(name.c_str(), &place);
      const auto programs =
          withCalled({std::string("RATES ") + rate.name, rate.commands}, callable);
      if (examine(programs).initial_moles)
        for (auto & line : holdInitialMoles(*cell.kinetics, k, programs))
          text.push_back(std::move(line));
    }
  if (text.empty())
    return;
  worker.runInput(text, parameter);
  input.insert(input.end(), text.begin(), text.end());
  readCallable();
}

void
Chemistry::Implementation::readSolutions(const ReactorSettings & settings)
{
  Phreeqc & phreeqc = worker.phreeqc();
  const auto & sized = settings.chemistry.cell_solution;
  if (sized)
    cell_volume = solutionOf(phreeqc, *sized, false, settings.chemistry.path + "/cell_solution")
                      .Get_soln_vol();
  const auto read = [&](int number, const std::string & parameter)
  {
    const cxxSolution solution = solutionOf(phreeqc, number, !sized, parameter);
    solutions[number].resize(layout.components);
    solution_binding->read(solution, solutions[number].data());
  };
  for (const auto & inflow : settings.inflows)
    read(inflow.solution, inflow.path);
  for (const auto & defined : worker.phreeqc().Rxn_solution_map)
    if (defined.first >= 0)
    {
      read(defined.first, "");
      solution_temperatures[defined.first] = defined.second.Get_tc();
    }
}

std::vector<BasicProgram>
Chemistry::Implementation::ratesOf(const Cell & cell, const ReactorSettings::Zone & zone)
{
  std::vector<BasicProgram> programs;
  if (!cell.kinetics)
    return programs;
  for (const auto & reactant : cell.kinetics->Get_kinetics_comps())
  {
    int place = 0;
    const auto & name = reactant.Get_rate_name();
    const auto * found = worker.phreeqc().rate_search(name.c_str(), &place);
    if (!found)
      throw Error(zone.path + "/kinetics",
                  "Neither the database nor the PHREEQC file has RATES for " + name + ".");
    for (auto & program :
         withCalled({std::string("RATES ") + found->name, found->commands}, callable))
      programs.push_back(std::move(program));
  }
  return programs;
}

void
Chemistry::Implementation::addZone(Cell cell,
                                   const ReactorSettings::Zone & settings,
                                   LayoutBuilder & builder)
{
  const BasicNeeds needs = examine(ratesOf(cell, settings), columns->programs());
  if (!needs.refusal.empty())
    throw Error(settings.path + "/kinetics", needs.refusal);

  Zone zone;
  zone.defined = cell;
  zone.temperature = cell.solution.Get_tc();
  zone.reads_clock = needs.clock || columns->needs().clock;
  zone.reads_step = cell.kinetics || columns->needs().step;
  zone.signature = constantsOf(cell);
  if (cell_volume != 1)
    zone.signature += "litres " + numberText(cell_volume) + "\n";
  if (needs.stored)
    for (const auto & [subscripts, value] : solver->stored())
      zone.signature += "PUT " + subscripts + numberText(value) + "\n";
  std::tie(zone.reactants, zone.report) = builder.addZone(cell);
  zone.initial.resize(layout.width());
  solution_binding->read(cell.solution, zone.initial.data());
  zone.reactants.read(cell, zone.initial.data());

  std::string reason;
  for (const auto & attempt : Solver::attempts())
  {
    Cell result = cell;
    if (solver->solve(result, nullptr, 0, 0, attempt, [this] { columns->discover(); }))
    {
      fillDiffuseLayers(cell, result, worker.phreeqc().gfw_water);
      zone.reactants.read(cell, zone.initial.data());
      result.kinetics = cell.kinetics;
      // When CVODE runs out of steps PHREEQC starts it again, and the clock with it
      if (constexpr int steps = 10000; needs.clock && result.kinetics->Get_cvode_steps() < steps)
        result.kinetics->Set_cvode_steps(steps);
      zone.equilibrated = {result, solver->start(static_cast<int>(zones.size())), {}};
      zones.push_back(std::move(zone));
      return;
    }
    // PHREEQC names a fault of the input only the first time
    if (const auto errors = worker.takeErrors(); reason.empty() || worker.looped())
      reason = errors;
    if (worker.looped())
      break;
  }
  throw Error(settings.path, "PHREEQC cannot bring this zone's cell to equilibrium:\n" + reason);
}

/// PHREEQC reads a rate's BASIC only when it first runs it
void
Chemistry::Implementation::checkRates(const Zone & zone, const ReactorSettings::Zone & settings)
{
  constexpr double instant = 1e-9; // s
  const auto & guess = zone.equilibrated;
  if (guess.cell.kinetics &&
      !solve({guess.start.zone, zone.temperature, 0, instant}, zone.initial.data(), guess, {}))
    if (const auto reason = worker.takeErrors();
        lowerCase(reason).find("basic") != std::string::npos ||
        reason.find("not SAVEed") != std::string::npos)
      throw Error(settings.path + "/kinetics", "PHREEQC cannot run a rate:\n" + reason);
}

void
Chemistry::Implementation::makeGuesses(int number)
{
  Zone & zone = zones.at(number);
  const auto warnings = worker.takeWarnings();
  zone.guesses.add(layout, zone.initial.data(), zone.initial.data(), zone.equilibrated);
  std::vector<std::vector<double>> waters;
  for (const auto & entry : solutions)
    waters.push_back(entry.second);
  for (const auto & state : Guesses::samples(layout, zone.initial, waters))
    if (auto cell = solve({number, zone.temperature, 0, 0}, state.data(), zone.equilibrated, {}))
    {
      cell->kinetics = zone.equilibrated.cell.kinetics;
      zone.guesses.add(layout, state.data(), next.data(), {*cell, solver->start(number), {}});
    }
  worker.forgetAllBut(warnings);
}

Cell
Chemistry::Implementation::cellOf(const Conditions & conditions,
                                  const double * state,
                                  const Guesses::Guess & guess) const
{
  Cell cell = guess.cell;
  cell.solution.Set_tc(conditions.temperature);
  if (!cell.gas) // the guess's own may have risen with its vapour pressure
    cell.solution.Set_patm(zones.at(conditions.zone).defined.solution.Get_patm());
  else if (cell.gas->Get_type() == cxxGasPhase::GP_VOLUME)
  {
    // It is only a guess, but below the vapour's it would set the density of water
    PureWater water;
    water.setTemperature(conditions.temperature);
    cell.solution.Set_patm(std::max(cell.solution.Get_patm(), water.vapourPressure()));
  }
  if (borrowing) // the owner may have changed its constants since the guess was made
    cell.kinetics = zones.at(conditions.zone).equilibrated.cell.kinetics;
  solution_binding->write(state, cell.solution);
  zones.at(conditions.zone).reactants.write(state, cell);
  return cell;
}

std::optional<Cell>
Chemistry::Implementation::solve(const Conditions & conditions,
                                 const double * state,
                                 const Guesses::Guess & guess,
                                 const Attempt & attempt,
                                 const std::function<void()> & observe)
{
  const Zone & zone = zones.at(conditions.zone);
  std::optional<Cell> cell = cellOf(conditions, state, guess);
  const double time = zone.reads_clock ? conditions.time : 0;
  const double dt = zone.reads_step ? conditions.dt : 0;
  const auto report = [&]
  {
    reported.resize(layout.firstGuess());
    zone.report.read(worker.phreeqc(), layout, reported.data());
    columns->report(reported.data());
    if (observe)
      observe();
  };
  if (!solver->solve(*cell, &guess.start, time, dt, attempt, report))
    return {};

  next.assign(state, state + layout.width());
  solution_binding->read(cell->solution, next.data());
  zone.reactants.read(*cell, next.data());
  const auto unusable =
      std::find_if(reported.begin(), reported.end(), [](double x) { return !std::isfinite(x); });
  if (!allFinite(next))
    worker.error_msg("The result is not finite.", false);
  else if (unusable != reported.end())
    worker.error_msg(
        ("The value of " + layout.reported[unusable - reported.begin()].name + " is not finite.")
            .c_str(),
        false);
  else if (const auto component = closeBalance(layout, state, next.data()); !component.empty())
    worker.error_msg(("The result does not conserve " + component + ".").c_str(), false);
  else
    return cell;
  return {};
}

Chemistry::Chemistry(const ReactorSettings & settings)
  : _implementation(std::make_unique<Implementation>(settings))
{
}

Chemistry::Chemistry(const ReactorSettings & settings,
                     Phreeqc & borrowed,
                     const std::vector<Cell> & cells,
                     const std::set<std::string> & elements)
  : _implementation(std::make_unique<Implementation>(settings, borrowed, cells, elements))
{
}

Chemistry::~Chemistry() = default;

Chemistry::Loan::Loan(Chemistry & chemistry) : _chemistry(chemistry)
{
  _chemistry._implementation->borrowing->begin();
  _chemistry._implementation->solver->forgetEquations();
}

Chemistry::Loan::~Loan()
{
  _chemistry._implementation->borrowing->end();
}

Chemistry::Pattern
Chemistry::pattern(int number)
{
  Zone & zone = _implementation->zones.at(number);
  return {zone.defined, zone.equilibrated.cell, *_implementation->solution_binding, zone.reactants};
}

const StateLayout &
Chemistry::layout() const
{
  return _implementation->layout;
}

double
Chemistry::cellVolume() const
{
  return _implementation->cell_volume;
}

Chemistry::Size
Chemistry::solutionSize(int zone, double temperature, const double * components)
{
  return analyse(zone, temperature, components).size;
}

bool
Chemistry::hasTotal(const std::string & name) const
{
  return _implementation->worker.phreeqc().master_bsearch(name.c_str()) != nullptr;
}

Chemistry::Analysis
Chemistry::analyse(int zone,
                   double temperature,
                   const double * components,
                   const std::vector<std::string> & totals)
{
  auto & self = *_implementation;
  Cell water;
  water.solution = self.zones.at(zone).equilibrated.cell.solution;
  water.solution.Set_tc(temperature);
  self.solution_binding->write(components, water.solution);
  Phreeqc & phreeqc = self.worker.phreeqc();
  Analysis found;
  const auto measure = [&]
  {
    const double kg = phreeqc.mass_water_aq_x;
    found = {{phreeqc.calc_solution_volume(), kg}, phreeqc.ph_x, phreeqc.solution_pe_x, {}};
    for (const auto & name : totals)
      found.totals.push_back(name == "Alkalinity" ? phreeqc.total_alkalinity / kg
                                                  : phreeqc.total(name.c_str()));
  };
  // The zone's solution may be a poor first guess, and retries from it are no news
  const auto warnings = self.worker.takeWarnings();
  for (const auto & attempt : Solver::attempts())
  {
    Cell cell = water;
    const bool is_solved = self.solver->solve(cell, nullptr, 0, 0, attempt, measure);
    self.worker.forgetAllBut(warnings);
    if (is_solved)
      return found;
    self.worker.takeErrors();
  }
  self.worker.warn(
      "PHREEQC failed on a cell's water, whose totals are written for a litre of pores.");
  return {};
}

double
Chemistry::molarMass(std::size_t component) const
{
  Phreeqc & phreeqc = _implementation->worker.phreeqc();
  return phreeqc.element_store(layout().variables.at(component).name.c_str())->gfw;
}

const std::vector<double> &
Chemistry::initialState(int zone) const
{
  return _implementation->zones.at(zone).initial;
}

double
Chemistry::temperature(int zone) const
{
  return _implementation->zones.at(zone).temperature;
}

const std::vector<double> &
Chemistry::solution(int number) const
{
  const auto found = _implementation->solutions.find(number);
  if (found == _implementation->solutions.end())
    throw Error("SOLUTION " + std::to_string(number) + " is not defined in the PHREEQC file.");
  return found->second;
}

const std::map<int, double> &
Chemistry::solutionTemperatures() const
{
  return _implementation->solution_temperatures;
}

std::map<std::size_t, double>
Chemistry::shares(int zone, const std::string & name, const std::string & path) const
try
{
  const Zone & own = _implementation->zones.at(zone);
  return sharesOf(name, own.equilibrated.cell, own.reactants, own.initial);
}
catch (const Error & error)
{
  throw Error(path, error.what());
}

bool
Chemistry::readsStep(int zone) const
{
  return _implementation->zones.at(zone).reads_step;
}

bool
Chemistry::readsClock(int zone) const
{
  return _implementation->zones.at(zone).reads_clock;
}

bool
Chemistry::columnsReadClock() const
{
  return _implementation->columns->needs().clock;
}

bool
Chemistry::react(const Conditions & conditions,
                 const double * state,
                 double * next,
                 double * reported)
{
  auto & self = *_implementation;
  if (!allFinite({state, state + self.layout.width()}) || !(state[StateLayout::water] > 0) ||
      !allFinite({conditions.temperature, conditions.time, conditions.dt}))
  {
    self.failure = "The cell has no water, or a value that is not finite.";
    return false;
  }
  const Zone & zone = self.zones.at(conditions.zone);
  if (zone.guesses.empty())
    self.makeGuesses(conditions.zone);
  const auto & nearest = zone.guesses.nearest(self.layout, state);
  std::string first_failure;
  for (const auto & attempt : Solver::attempts())
  {
    if (self.solve(conditions, state, attempt.initial_guess ? zone.equilibrated : nearest, attempt))
    {
      if (!first_failure.empty())
        self.worker.warn("A cell failed at first, and was solved with safer settings.");
      std::copy(self.next.begin(), self.next.end(), next);
      std::copy(self.reported.begin(), self.reported.end(), reported);
      return true;
    }
    if (const auto reason = self.worker.takeErrors(); first_failure.empty() || self.worker.looped())
      first_failure = reason.empty() ? "PHREEQC gave no reason." : reason;
    if (self.worker.looped())
      break;
  }
  self.failure = first_failure;
  return false;
}

ChemicalSystem
Chemistry::system(int number) const
{
  auto & self = *_implementation;
  Zone & zone = self.zones.at(number);
  self.worker.phreeqc().save_values = self.solver->stored();
  ChemicalSystem system =
      readSystem(self.worker.phreeqc(), self.layout, zone.defined, zone.reactants);
  system.columns = self.columns->sources(system.rates, self.callable);
  return system;
}

ChemicalSystem
Chemistry::waterSystem() const
{
  auto & self = *_implementation;
  Cell water;
  water.solution = self.zones.front().defined.solution;
  ReactantBinding none;
  none.water_mass = self.zones.front().reactants.water_mass;
  return readSystem(self.worker.phreeqc(), self.layout, water, none);
}

Chemistry::Diffusivity
Chemistry::diffusivity(const std::string & species) const
{
  const auto * found = _implementation->worker.phreeqc().s_search(species.c_str());
  return found ? Diffusivity{found->dw, found->dw_t} : Diffusivity{};
}

std::optional<Chemistry::Probe>
Chemistry::probe(const Conditions & given,
                 const double * state,
                 double rate_time,
                 const Activities & start)
{
  auto & self = *_implementation;
  Conditions conditions = given;
  conditions.dt = rate_time > 0 ? 0 : given.dt;
  const Zone & zone = self.zones.at(conditions.zone);
  Probe probe;
  const auto runRates = [&]
  {
    if (rate_time > 0)
      probe.saved = self.solver->rates(rate_time, given.dt);
  };
  const auto warnings = self.worker.takeWarnings();
  Guesses::Guess guess = zone.equilibrated;
  self.solution_binding->write(state, guess.cell.solution);
  SolutionBinding::suggest(self.worker.phreeqc(), start, guess.cell.solution);
  auto solved = self.solve(conditions, state, guess, {}, runRates);
  // PHREEQC lets the pressure of a gas or the vapour, Donnan layers and the slope of SIT lag behind
  // its last iteration
  const auto & layers = zone.reactants.layers;
  const bool lags = conditions.temperature > 99 || zone.reactants.gas_volume ||
                    (!layers.empty() && layers[0].water) || self.worker.phreeqc().sit_model;
  for (int again = 0; again < 8 && lags && solved && conditions.dt == 0; ++again)
  {
    const double ph = self.reported[StateLayout::ph];
    solved = self.solve(
        conditions, state, {*solved, self.solver->start(conditions.zone), {}}, {}, runRates);
    if (again > 0 && std::abs(self.reported[StateLayout::ph] - ph) < 1e-11)
      break;
  }
  self.worker.forgetAllBut(warnings);
  if (!solved)
    return {};
  probe.next = self.next;
  probe.ph = self.reported[StateLayout::ph];
  return probe;
}

void
Chemistry::warn(const std::string & message)
{
  _implementation->worker.warn(message);
}

std::string
Chemistry::lastFailure() const
{
  return _implementation->failure;
}

std::string
Chemistry::reproduction(const Conditions & conditions, const double * state)
{
  const auto & self = *_implementation;
  PhreeqcText definitions;
  std::copy_if(self.input.begin(),
               self.input.end(),
               std::back_inserter(definitions),
               [](const auto & line) { return definesChemistry(line.keyword); });
  Cell cell = self.cellOf(conditions, state, self.zones.at(conditions.zone).equilibrated);
  if (cell.kinetics) // RUN_CELLS would otherwise divide the step
  {
    cell.kinetics->Get_steps() = {conditions.dt};
    cell.kinetics->Set_equalIncrements(false);
  }
  std::ostringstream text;
  text.precision(17);
  text << "DATABASE " << self.database_name << '\n'
       << joinLines(definitions) << self.solver->knobs() << "END\n"
       << dumpCell(cell) << "USE solution none\nEND\n"
       << "RUN_CELLS\n  -cells 1\n  -start_time " << conditions.time << "\n  -time_step "
       << conditions.dt << "\nEND\n";
  return text.str();
}

std::map<std::string, long>
Chemistry::takeWarnings()
{
  return _implementation->worker.takeWarnings();
}

const std::vector<std::string> &
Chemistry::files() const
{
  return _implementation->files;
}

const DatabaseFile &
Chemistry::database() const
{
  return _implementation->database_file;
}

std::map<std::string, std::string>
Chemistry::fingerprint() const
{
  return _implementation->fingerprint;
}

std::string
Chemistry::zoneSignature(int zone) const
{
  return _implementation->zones.at(zone).signature;
}
} // namespace poet
