#include "library/CellKinds.h"

#include "model/Error.h"
#include "reactor/Audit.h"

#include <algorithm>

namespace poet
{
namespace
{
constexpr std::size_t most_zones = 200;

/// Gives a zone other constants while it lives
class WithConstants
{
public:
  WithConstants(const Chemistry::Pattern & pattern, const CellConstants & constants)
    : _pattern(pattern), _usual(cellConstants(pattern.defined))
  {
    set(constants);
  }
  ~WithConstants() { set(_usual); }
  WithConstants(const WithConstants &) = delete;
  WithConstants & operator=(const WithConstants &) = delete;

private:
  void set(const CellConstants & constants)
  {
    _pattern.defined.solution.Set_patm(constants[0]);
    setConstants(constants, _pattern.reacted);
  }

  const Chemistry::Pattern _pattern;
  const CellConstants _usual;
};
} // namespace

CellKinds::CellKinds(Phreeqc & phreeqc,
                     Census & own,
                     const CacheSettings & settings,
                     SharedStep & step)
  : _phreeqc(phreeqc)
{
  Census all(phreeqc);
  for (const std::string & summary : step.gather(own.summary()))
    all.merge(summary);
  for (auto & [structure, group] : all.groups)
    kinds[structure] = std::move(group.kind);
  for (auto & [structure, group] : own.groups)
    if (!kinds.count(structure))
      (kinds[structure] = std::move(group.kind)).obstacle = "PhreeqcRM cannot send such a cell.";
  _elements = all.elements;
  for (const std::string & element : _elements)
    for (auto & entry : kinds)
      if (!phreeqc.master_bsearch(element.c_str()))
        entry.second.obstacle = "The workers do not know the element " + element + ".";
  build(all, settings, step);
}

void
CellKinds::build(const Census & all, const CacheSettings & cache, SharedStep & step)
{
  std::vector<std::pair<CellKind *, const Census::Group *>> ranked;
  for (const auto & [structure, group] : all.groups)
    ranked.emplace_back(&kinds.at(structure), &group);
  std::stable_sort(ranked.begin(),
                   ranked.end(),
                   [](const auto & a, const auto & b)
                   { return a.second->count > b.second->count; });

  ReactorSettings settings;
  settings.cache = cache;
  std::vector<CellKind *> owners;
  while (!chemistry)
  {
    std::vector<Cell> cells;
    settings.zones.clear();
    owners.clear();
    for (const auto & [kind, group] : ranked)
    {
      kind->zones.clear();
      if (kind->obstacle.empty() && cells.size() >= most_zones)
        kind->obstacle = "The cells are of too many kinds, and few are of this one.";
      if (!kind->obstacle.empty())
        continue;
      for (auto & variant : group->variants())
      {
        const int zone = static_cast<int>(cells.size());
        kind->zones.emplace_back(zone, cellConstants(variant.cell));
        cells.push_back(std::move(variant.cell));
        owners.push_back(kind);
        settings.zones.push_back({kind->name, std::to_string(zone), {}});
      }
    }
    if (cells.empty())
      return;
    int failed = -1;
    std::string reason = "PHREEQC fails on such a cell on another rank.";
    try
    {
      chemistry = std::make_unique<Chemistry>(settings, _phreeqc, cells, _elements);
    }
    catch (const std::exception & error)
    {
      const auto * own = dynamic_cast<const Error *>(&error);
      failed = own ? std::atoi(own->path().c_str()) : 0;
      reason = error.what();
    }
    if (failed = static_cast<int>(step.largest(failed)); failed >= 0)
    {
      chemistry.reset();
      owners.at(failed)->obstacle = reason;
    }
  }
  const StateLayout & layout = chemistry->layout();
  for (std::size_t i = StateLayout::first_element; i < layout.components; ++i)
    _elements.insert(layout.variables[i].name);

  const Chemistry::Loan loan(*chemistry);
  _zones = std::make_unique<EquationZones>(settings, *chemistry);
  // An audit starts from what each rank's PHREEQC solved last
  std::vector<double> none, failed;
  for (int zone = 0; zone < static_cast<int>(owners.size()); ++zone)
    failed.push_back(!_zones->equations(zone));
  step.pool(none, failed);
  for (int zone = 0; zone < static_cast<int>(owners.size()); ++zone)
    if (failed[zone] > 0 && _zones->equations(zone))
      _zones->giveUp(zone, "they differ from PHREEQC on another rank");
  noteAudits();
  if (_zones->any())
    step.start(cache, *chemistry, *_zones);
  else
    _zones.reset();
}

CellKind *
CellKinds::find(Cell & cell, const std::string & structure)
{
  const auto found = kinds.find(structure);
  if (found == kinds.end())
    return nullptr;
  if (!found->second.obstacle.empty())
    return &found->second;
  const auto own = elementsOf(_phreeqc, cell);
  return std::includes(_elements.begin(), _elements.end(), own.begin(), own.end()) ? &found->second
                                                                                   : nullptr;
}

void
CellKinds::noteAudits()
{
  for (auto & entry : kinds)
    for (const auto & zone : entry.second.zones)
      if (entry.second.obstacle.empty() && !_zones->equations(zone.first))
        entry.second.obstacle = _zones->obstacle(zone.first);
}

const ChemicalSystem &
CellKinds::system(CellKind & kind)
{
  if (!kind.system)
  {
    const Chemistry::Loan loan(*chemistry);
    kind.system = chemistry->system(kind.firstZone());
  }
  return *kind.system;
}

Equations *
CellKinds::individual(CellKind & kind)
{
  if (kind.individual_solves++ > 0)
    return kind.individual.get();
  const Equations * usual = _zones->equations(kind.firstZone());
  if (!usual)
    return nullptr;
  ChemicalSystem system = chemistry->system(kind.firstZone());
  for (BasicSource & rate : system.rates)
    rate.varies = true;
  try
  {
    kind.individual = std::make_unique<Equations>(std::move(system), chemistry->layout());
    kind.individual->setAccuracy(usual->equilibrium.accuracy, usual->kinetics.tolerance);
  }
  catch (const BasicUnsupported & unsupported)
  {
    kind.obstacle = std::string("They do not cover this zone: ") + unsupported.what() + ".";
  }
  return kind.individual.get();
}

CellKinds::Solver
CellKinds::react(CellKind & kind,
                 const CellConstants & constants,
                 const Conditions & conditions,
                 double * state,
                 double * reported,
                 bool declined)
{
  const auto byPhreeqc = [&](const auto & work)
  {
    const WithConstants own(chemistry->pattern(conditions.zone), constants);
    return work();
  };
  if (Equations * equations = declined || !kind.obstacle.empty() ? nullptr : individual(kind))
  {
    auto next = constants.begin() + 1;
    if (!kind.has_gas)
      equations->system.pressure = constants[0];
    for (BasicSource & rate : equations->system.rates)
    {
      rate.initial_moles = *next++;
      for (double & parameter : rate.parameters)
        parameter = *next++;
    }
    // A prime, so that it does not always meet the same cell
    constexpr long between_audits = 2003;
    if (kind.individual_solves % between_audits == 1)
    {
      ++audits;
      const std::string disagreement =
          byPhreeqc([&] { return audit(*equations, *chemistry, conditions, state, reported); });
      if (!disagreement.empty())
        kind.obstacle = "They failed an audit: " + disagreement + ".";
    }
    if (kind.obstacle.empty() && equations->react(conditions, state, state, reported))
      return Solver::Equations;
  }
  return byPhreeqc([&] { return chemistry->react(conditions, state, state, reported); })
             ? Solver::Phreeqc
             : Solver::None;
}
} // namespace poet
