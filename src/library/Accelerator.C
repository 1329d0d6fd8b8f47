#include "library/Accelerator.h"

#include "library/CellRouter.h"
#include "model/Text.h"
#include "parallel/Stopwatch.h"

#include <CSelectedOutput.hxx>
#include <IPhreeqcPhast.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace poet
{
namespace
{
/// A tenth of the simulator's, for a program's results are compared cell by cell
constexpr double default_tolerance = 1e-4;

/// The accelerators of the workers that have been in a step
struct Owners
{
  std::mutex lock;
  std::map<const IPhreeqc *, Accelerator *> of_workers;
};

Owners &
owners()
{
  static auto * all = new Owners; // modules may be destroyed after main()
  return *all;
}

/// The keywords that an input may hold, and KEY_NONE if it includes a file
std::set<Keywords::KEYWORDS>
keywordsOf(std::string input)
{
  std::replace(input.begin(), input.end(), ';', '\n');
  std::istringstream lines(lowerCase(input));
  std::set<Keywords::KEYWORDS> found;
  for (std::string line, word; std::getline(lines, line);)
    if (std::istringstream(line.substr(0, line.find('#'))) >> word)
      if (const auto keyword = Keywords::Keyword_search(word);
          keyword != Keywords::KEY_NONE || word.rfind("include", 0) == 0)
        found.insert(keyword);
  return found;
}

/// Whether its block says what cells hold, and not how they react or what they report
bool
concernsCells(Keywords::KEYWORDS keyword)
{
  static const std::set<std::string> names{"COPY",
                                           "DELETE",
                                           "DUMP",
                                           "END",
                                           "EQUILIBRIUM_PHASES",
                                           "EXCHANGE",
                                           "GAS_PHASE",
                                           "KINETICS",
                                           "RUN_CELLS",
                                           "SAVE",
                                           "SOLID_SOLUTIONS",
                                           "SOLUTION",
                                           "SURFACE",
                                           "TITLE",
                                           "USE"};
  if (keyword == Keywords::KEY_NONE)
    return false;
  const std::string & name = Keywords::Keyword_name_search(keyword);
  return names.count(name.substr(0, std::min(name.find("_RAW"), name.find("_MODIFY")))) > 0;
}
} // namespace

struct Accelerator::Implementation : CellRouter
{
  template <typename Work>
  void forHeld(Work work)
  {
    for (int cell = cells ? module.first() : 0; cells && cell < module.end(); ++cell)
      if (cells->holds(cell))
        work(cell);
  }
  /// Completes the cells that have been released
  void complete(bool all)
  {
    for (const Module::Part & part : module.parts)
      for (int cell = part.first; cell < part.end; ++cell)
        if (!cells || !cells->holds(cell))
          extra_solves += completeReleased(module, cell, all);
  }

  std::vector<bool> spared;      ///< of each part, in the last step
  std::vector<bool> has_columns; ///< whether a part's tables have those of the present definitions
  std::vector<bool> has_rows;    ///< whether they have rows of the last step
  bool is_running = false;       ///< a callback may then use IPhreeqc's calls
  double began = 0, seconds = 0;
  std::vector<double> moles;
};

Accelerator::Accelerator() : _implementation(std::make_unique<Implementation>())
{
  _implementation->settings.tolerance = default_tolerance;
  const char *mode = std::getenv("POET_REACTOR_MODE"),
             *tolerance = std::getenv("POET_REACTOR_TOLERANCE");
  if (mode && !setMode(mode))
    throw std::invalid_argument("POET_REACTOR_MODE must be tolerance, equations or off.");
  char * end = nullptr;
  if (tolerance && (!setTolerance(std::strtod(tolerance, &end)) || *end != '\0'))
    throw std::invalid_argument("POET_REACTOR_TOLERANCE must be a number between 0 and 1.");
}

Accelerator::~Accelerator()
{
  const std::lock_guard guard(owners().lock);
  for (const Module::Part & part : _implementation->module.parts)
    owners().of_workers.erase(part.worker);
}

bool
Accelerator::setMode(const std::string & name)
{
  const auto found = LibraryReport::modes().find(name);
  if (found != LibraryReport::modes().end())
    _implementation->settings.mode = found->second;
  return found != LibraryReport::modes().end();
}

bool
Accelerator::setTolerance(double tolerance)
{
  const bool is_valid = tolerance > 0 && tolerance < 1;
  if (is_valid)
    _implementation->settings.tolerance = tolerance;
  return is_valid;
}

double
Accelerator::tolerance() const
{
  return _implementation->settings.tolerance;
}

std::string
Accelerator::report() const
{
  LibraryReport report = _implementation->report();
  report.seconds = _implementation->seconds;
  return report.json();
}

void
Accelerator::step(Module next)
{
  auto & self = *_implementation;
  self.began = processSeconds();
  self.is_running = true;
  const std::size_t parts = next.parts.size();
  if (self.module.parts.empty())
  {
    const std::lock_guard guard(owners().lock);
    for (const Module::Part & part : next.parts)
      owners().of_workers[part.worker] = this;
  }
  self.spared.assign(parts, false);
  self.has_rows.assign(parts, true);
  self.has_columns.resize(parts);
  self.step(std::move(next));

  const Module & module = self.module;
  for (std::size_t i = 0; i < parts; ++i)
  {
    const Module::Part & part = module.parts[i];
    self.spared[i] = self.is_in_use && self.is_done[i] && !module.prints &&
                     (self.has_columns[i] || !module.selected_output);
    self.has_rows[i] = !self.spared[i];
    self.has_columns[i] = module.selected_output;
    // What PhreeqcRM's own step leaves behind
    if (self.spared[i] && !module.selected_output)
      part.tables->clear();
    else if (self.spared[i] && !part.tables->empty())
      part.worker->SetCurrentSelectedOutputUserNumber(part.tables->rbegin()->first);
  }
}

void
Accelerator::endStep()
{
  _implementation->is_running = false;
  _implementation->seconds += processSeconds() - _implementation->began;
}

bool
Accelerator::isInUse() const
{
  return _implementation->is_in_use;
}

bool
Accelerator::hasSolved(int cell) const
{
  return _implementation->hasSolved(cell);
}

bool
Accelerator::spares(int part) const
{
  const auto & spared = _implementation->spared;
  return part < 0 ? !std::count(spared.begin(), spared.end(), false) : spared[part];
}

bool
Accelerator::take(int cell, const double * moles, std::size_t count)
{
  auto & self = *_implementation;
  if (!self.cells || !self.cells->holds(cell))
    return false;
  if (count != self.module.elements.size() + 3)
  {
    self.cells->release(cell);
    return false;
  }
  self.cells->take(cell, moles);
  return true;
}

bool
Accelerator::take(
    int cell, double hydrogen, double oxygen, double charge, const cxxNameDouble & totals)
{
  auto & self = *_implementation;
  self.moles.assign({hydrogen, oxygen, charge});
  for (const std::string & element : self.module.elements)
    self.moles.push_back(totals.count(element) ? totals.at(element) : 0);
  return take(cell, self.moles.data(), self.moles.size());
}

bool
Accelerator::give(int cell, std::vector<double> & moles, double & kg_of_water) const
{
  const auto & cells = _implementation->cells;
  if (!cells || !cells->holds(cell))
    return false;
  cells->give(cell, moles, kg_of_water);
  return true;
}

void
Accelerator::measure(int cell)
{
  const auto & cells = _implementation->cells;
  if (cell < 0)
    _implementation->forHeld([&](int held) { cells->measure(held); });
  else if (cells && cells->holds(cell))
    cells->measure(cell);
}

void
Accelerator::speciate()
{
  _implementation->forHeld([this](int cell) { _implementation->cells->speciate(cell); });
}

void
Accelerator::countGases()
{
  _implementation->forHeld([this](int cell) { _implementation->cells->countGases(cell); });
}

void
Accelerator::measureGases()
{
  _implementation->forHeld([this](int cell) { _implementation->cells->measureGases(cell); });
  _implementation->complete(false);
}

void
Accelerator::measureViscosities()
{
  _implementation->forHeld([this](int cell) { _implementation->cells->analyse(cell); });
  _implementation->complete(false);
}

void
Accelerator::renew(bool complete)
{
  _implementation->forHeld([&](int cell) { _implementation->cells->renew(cell, complete); });
  if (complete)
    _implementation->complete(true);
}

void
Accelerator::tabulate(int part, int block, int & rows, int & columns, std::vector<double> & values)
{
  auto & self = *_implementation;
  const Module::Part & own = self.module.parts.at(part);
  CSelectedOutput & table = own.tables->at(block);
  if (self.has_rows[part])
    table.Doublize(rows, columns, values);
  else
  {
    columns = static_cast<int>(table.GetColCount());
    rows = columns > 0 ? own.end - own.first : 0;
    values.assign(static_cast<std::size_t>(rows) * columns, INACTIVE_CELL_VALUE);
  }
  // After a failure, PhreeqcRM has fewer rows
  if (self.output && rows == own.end - own.first)
    self.output->fill(part, block, wanted_column, values);
}

bool
Accelerator::lacks(int block, int column) const
{
  return _implementation->output && _implementation->output->lacks(block, column);
}

void
Accelerator::release()
{
  _implementation->release();
}

void
Accelerator::discard()
{
  _implementation->doubt();
  _implementation->forHeld([this](int cell) { _implementation->cells->discard(cell); });
}

void
Accelerator::reset()
{
  auto & self = *_implementation;
  release();
  // The last step's selected output must outlast its definitions
  for (std::size_t i = 0; self.output && i < self.module.parts.size(); ++i)
  {
    const Module::Part & part = self.module.parts[i];
    std::map<int, CSelectedOutput> tables;
    for (const auto & [block, old] : *part.tables)
    {
      int rows = 0, columns = 0;
      std::vector<double> values;
      tabulate(static_cast<int>(i), block, rows, columns, values);
      CSelectedOutput & table = tables[block];
      for (int row = 0; row < rows; ++row, table.EndRow())
        for (int column = 0; column < columns; ++column)
          table.PushBackDouble(old.Get(0, column).sVal, values[column * rows + row]);
    }
    part.tables->swap(tables);
    self.has_rows[i] = true;
    for (const auto & [block, table] : *part.tables)
      delete std::exchange((*part.shown)[block], new CSelectedOutput(table));
  }
  self.forget();
  self.has_columns.clear();
}

void
Accelerator::prepareFor(const std::string & input)
{
  if (_implementation->module.parts.empty())
    return;
  const auto keywords = keywordsOf(input);
  renew(keywords.count(Keywords::KEY_DUMP) > 0);
  discard();
  if (_implementation->readsStored() ||
      !std::all_of(keywords.begin(), keywords.end(), concernsCells))
    reset();
}

void
Accelerator::expose(const IPhreeqc * instance)
{
  Accelerator * owner = nullptr;
  {
    const std::lock_guard guard(owners().lock);
    if (const auto found = owners().of_workers.find(instance); found != owners().of_workers.end())
      owner = found->second;
  }
  if (!owner || owner->_implementation->is_running)
    return;
  owner->renew(true);
  owner->discard();
  owner->reset();
}
} // namespace poet
