#include "library/OutputBlocks.h"

#include "model/Text.h"
#include "reactor/phreeqc/Columns.h"
#include "reactor/phreeqc/StoredValues.h"

#include <CSelectedOutput.hxx>

#include <algorithm>

namespace poet
{
namespace
{
/// What PhreeqcRM gives for a text, or for no value
const double no_number = INACTIVE_CELL_VALUE;

bool
anyHas(const std::vector<BasicProgram> & programs, std::initializer_list<const char *> words)
{
  for (const BasicProgram & program : programs)
  {
    const std::string text = " " + canonical(program.text) + " ";
    for (const std::string word : words)
      if (text.find(" " + word + " ") != std::string::npos)
        return true;
  }
  return false;
}

/// With 0 for each CALLBACK, as where the program has registered none
std::string
withoutCallbacks(std::string text)
{
  for (std::size_t at = 0; (at = lowerCase(text).find("callback(", at)) != std::string::npos; ++at)
  {
    std::size_t end = text.find('(', at);
    for (int depth = 0; end < text.size(); ++end)
      if ((depth += (text[end] == '(') - (text[end] == ')')) == 0)
        break;
    if (at > 0 && !std::isalnum(static_cast<unsigned char>(text[at - 1])) && text[at - 1] != '_')
      text.replace(at, end + 1 - at, "0");
  }
  return text;
}

std::vector<std::string>
headingsOf(const CSelectedOutput & table)
{
  std::vector<std::string> headings;
  for (int column = 0; column < static_cast<int>(table.GetColCount()); ++column)
    headings.emplace_back(table.Get(0, column).sVal);
  return headings;
}
} // namespace

/// How the equations give a block's columns in one kind of cell
struct OutputBlocks::Plan
{
  Plan(Phreeqc & phreeqc,
       const ChemicalSystem & system,
       std::size_t width,
       int block,
       std::vector<std::string> names);

  int placeOf(const std::string & heading) const
  {
    const auto found = std::find(headings.begin(), headings.end(), heading);
    return found == headings.end() ? -1 : static_cast<int>(found - headings.begin());
  }
  void addIdentifiers(const Phreeqc & phreeqc, bool kinetics);
  void addPunch(Phreeqc & phreeqc, int block, const ChemicalSystem & system);

  const std::vector<std::string> headings;
  std::string obstacle;      ///< why they give none of them
  std::vector<double> blank; ///< a row of the constant columns
  int number_column = -1;    ///< has the cell's number
  bool is_separable = false; ///< no column depends on another
  ColumnSources sources;
  std::optional<Basic> programs;
  std::optional<Readout> readout; ///< the programs' inputs, then the plain columns
  std::vector<std::size_t> number_inputs;
  std::set<std::size_t> texts; ///< columns in which PHREEQC has shown that NaN stands for a text
};

OutputBlocks::Plan::Plan(Phreeqc & phreeqc,
                         const ChemicalSystem & system,
                         std::size_t width,
                         int block,
                         std::vector<std::string> names)
  : headings(std::move(names)), blank(headings.size(), NAN)
{
  addIdentifiers(phreeqc, !system.rates.empty());
  addOptionColumns(
      phreeqc.SelectedOutput_map.at(block),
      [this](const std::string & heading) { return placeOf(heading); },
      sources);
  addPunch(phreeqc, block, system);
  obstacle = sources.obstacle;
  if (!obstacle.empty())
    return;
  std::vector<BasicSource> texts;
  for (const auto & program : sources.programs)
    texts.push_back(program.source);
  BasicContext context = system.context;
  context.constant = [usual = context.constant](const Quantity & quantity)
  { return quantity.function == "STEP_NO" ? 1 : usual(quantity); };
  try
  {
    std::vector<Quantity> quantities = programs.emplace(texts, context).inputs();
    for (std::size_t i = 0; i < quantities.size(); ++i)
      if (quantities[i].function == "CELL_NO")
      {
        number_inputs.push_back(i);
        quantities[i].function = "TC";
      }
    for (const auto & column : sources.plain)
      quantities.push_back(column.quantity);
    readout.emplace(system, width, quantities);
  }
  catch (const BasicUnsupported & unsupported)
  {
    obstacle = unsupported.what();
  }
}

void
OutputBlocks::Plan::addIdentifiers(const Phreeqc & phreeqc, bool kinetics)
{
  for (const auto & [heading, value] : std::map<std::string, double>{
           {"sim", 1}, {"state", no_number}, {"dist_x", -99}, {"step", 1}, {"reaction", -99}})
    if (const int place = placeOf(heading); place >= 0)
      blank[place] = value;
  number_column = placeOf("soln");
  if (const int place = placeOf("time"); place >= 0 && !(kinetics && phreeqc.incremental_reactions))
    sources.plain.push_back({place, "time", {"KIN_TIME", {}, {}}, {}});
  for (const auto & [heading, species] : {std::pair{"pH", "H+"}, {"pe", "e-"}})
    if (const int place = placeOf(heading); place >= 0)
      sources.programs.push_back(
          {{heading, std::string("10 PUNCH -LA(\"") + species + "\")", "", {}},
           {{place, heading}}});
}

void
OutputBlocks::Plan::addPunch(Phreeqc & phreeqc, int block, const ChemicalSystem & system)
{
  const auto punch = phreeqc.UserPunch_map.find(block);
  if (punch == phreeqc.UserPunch_map.end() ||
      !phreeqc.SelectedOutput_map.at(block).Get_user_punch())
    return;
  auto & program = sources.programs.emplace_back();
  program.source = {"USER_PUNCH " + std::to_string(block),
                    withoutCallbacks(punch->second.Get_rate()->commands),
                    "",
                    {}};
  for (const std::string & heading : punch->second.Get_headings())
    program.places_and_headings.emplace_back(placeOf(heading), heading);
  for (int unnamed = 1;; ++unnamed)
  {
    const std::string heading = "no_heading_" + std::to_string(unnamed);
    if (placeOf(heading) < 0)
      break;
    program.places_and_headings.emplace_back(placeOf(heading), heading);
  }
  for (const auto & column : program.places_and_headings)
    if (column.first >= 0 && std::isnan(blank[column.first]))
      blank[column.first] = no_number;

  const auto own = withCalled({"", program.source.text}, system.context.callable);
  is_separable = !anyHas(own, {"if", "for", "while", "on", "put", "sgn", "<", ">", "and", "or"});
  std::vector<BasicProgram> others = punchesOf(phreeqc);
  others.erase(std::remove_if(others.begin(),
                              others.end(),
                              [&](const auto & one) { return one.name == program.source.name; }),
               others.end());
  for (const BasicSource & rate : system.rates)
    others.push_back({rate.name, rate.text});
  if (anyHas(own, {"get", "exists"}) && anyHas(others, {"put"}))
    sources.obstacle = program.source.name + " may GET what another program has PUT";
}

OutputBlocks::OutputBlocks(const Module & module, CellKinds & kinds, HeldCells & cells)
  : _module(module), _kinds(kinds), _cells(cells)
{
}

OutputBlocks::~OutputBlocks() = default;

std::string
OutputBlocks::whyNotLater(Phreeqc & phreeqc)
{
  const auto programs = punchesOf(phreeqc);
  if (phreeqc.basic_callback_ptr || phreeqc.basic_fortran_callback_ptr)
    if (anyHas(programs, {"callback"}))
      return "USER_PUNCH calls back into the program";
  if ((anyHas(programs, {"put"}) && !findMemory(programs, {}).empty()) ||
      anyHas(programs, {"put$"}))
    return "USER_PUNCH keeps values from one cell to the next";
  return "";
}

OutputBlocks::Plan &
OutputBlocks::plan(CellKind & kind, int part, int block)
{
  const auto headings = headingsOf(_module.parts[part].tables->at(block));
  auto & plan = _plans[{&kind, block, headings}];
  if (!plan)
    plan = std::make_unique<Plan>(*_module.parts[0].worker->Get_PhreeqcPtr(),
                                  _kinds.system(kind),
                                  _cells.states.width,
                                  block,
                                  headings);
  return *plan;
}

bool
OutputBlocks::evaluate(Plan & plan, int cell, std::vector<double> & row)
{
  if (!plan.readout || (!plan.readout->obstacle().empty() && !plan.is_separable) ||
      !_cells.read(*plan.readout, cell))
    return false;
  std::vector<double> & values = plan.readout->values();
  for (const std::size_t input : plan.number_inputs)
    values[input] = cell;
  if (plan.programs->run(values.data(), false) != Basic::Status::Done)
    return false;

  row = plan.blank;
  if (plan.number_column >= 0)
    row[plan.number_column] = cell;
  std::size_t i = plan.programs->inputs().size();
  for (const auto & column : plan.sources.plain)
  {
    row[column.place] = column.absent && plan.readout->isAbsent(i) ? *column.absent : values[i];
    ++i;
  }
  for (std::size_t p = 0; p < plan.sources.programs.size(); ++p)
  {
    const std::vector<double> & punched = plan.programs->punched(p);
    const auto & columns = plan.sources.programs[p].places_and_headings;
    for (std::size_t c = 0; c < std::min(columns.size(), punched.size()); ++c)
      if (columns[c].first >= 0)
        row[columns[c].first] = punched[c];
  }
  for (const std::size_t column : plan.texts)
    if (std::isnan(row[column]))
      row[column] = no_number;
  return true;
}

void
OutputBlocks::repeat(const Plan & plan, int cell, int block, std::vector<double> & row)
{
  const std::string & why = plan.readout ? plan.readout->obstacle() : plan.obstacle;
  obstacles.insert("Block " + std::to_string(block) + ": " +
                   (why.empty() ? "the equations gave no number for a column" : why) + ".");
  ++_cells.extra_solves;
  row.assign(plan.headings.size(), no_number);
  const Module::Part & part = _module.partOf(cell);
  if (!runAside(*part.worker, cell, _cells.objects(cell, true), _module.time, _module.dt, true) ||
      !part.shown->count(block))
    return;
  CSelectedOutput & table = *part.shown->at(block);
  int rows = 0, columns = 0;
  std::vector<double> values;
  table.Doublize(rows, columns, values);
  const auto headings = headingsOf(table);
  for (int column = 0; column < columns && rows == 1; ++column)
    if (const int place = plan.placeOf(headings[column]); place >= 0)
      row[place] = values[column];
}

void
OutputBlocks::fill(int part, int block, int wanted, std::vector<double> & values)
{
  auto [place, is_new] = _tables.try_emplace({part, block});
  Table & table = place->second;
  if (!is_new && (wanted < 0 ? table.lacking.empty() : !table.lacking.count(wanted)))
  {
    values = table.values;
    return;
  }
  table.lacking.clear();
  const int first = _module.parts[part].first, rows = _module.parts[part].end - first;
  std::map<const CellKind *, Plan *> plans;
  std::vector<double> row;
  for (int cell = first; cell < first + rows && !values.empty(); ++cell)
  {
    if (!_cells[cell].solved)
      continue;
    Plan *& own = plans[_cells[cell].kind];
    if (!own)
      own = &plan(*_cells[cell].kind, part, block);
    const auto unknown = [](double value) { return !std::isfinite(value); };
    if (!evaluate(*own, cell, row))
      repeat(*own, cell, block, row);
    else if (wanted < 0 ? std::any_of(row.begin(), row.end(), unknown) : unknown(row.at(wanted)))
    {
      const std::vector<double> first_try = row;
      repeat(*own, cell, block, row);
      for (std::size_t column = 0; column < row.size(); ++column)
        if (std::isnan(first_try[column]) && row[column] == no_number &&
            own->readout->obstacle().empty())
          own->texts.insert(column);
    }
    else
      for (std::size_t column = 0; column < row.size() && wanted >= 0; ++column)
        if (unknown(row[column]))
          table.lacking.insert(static_cast<int>(column));
    for (std::size_t column = 0; column < row.size(); ++column)
      values[column * rows + (cell - first)] = row[column];
  }
  table.values = values;
}

bool
OutputBlocks::lacks(int block, int column) const
{
  return std::any_of(_tables.begin(),
                     _tables.end(),
                     [&](const auto & entry)
                     { return entry.first.second == block && entry.second.lacking.count(column); });
}
} // namespace poet
