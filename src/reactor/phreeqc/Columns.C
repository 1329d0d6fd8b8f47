#include "reactor/phreeqc/Columns.h"

#include "model/Error.h"

#include <algorithm>
#include <cmath>

namespace poet
{
namespace
{
/// Parts PHREEQC's "Ca(mol/kgw)" into a name and units
std::pair<std::string, std::string>
nameAndUnits(std::string heading)
{
  std::string units;
  for (const std::string known : {"mol/kgw", "eq/kgw", "eq"})
    if (const auto at = heading.rfind("(" + known + ")");
        at != std::string::npos && at > 0 && at + known.size() + 2 == heading.size())
    {
      heading.erase(at);
      units = known;
    }
  if (heading == "temp(C)")
    return {"temp", "degC"};
  // A slash would start a group in HDF5, a colon end the file's name in XDMF
  std::replace_if(
      heading.begin(), heading.end(), [](char c) { return c == '/' || c == ':' || c == ','; }, '_');
  return {heading, units};
}

std::string
punchOf(const std::string & calculated_value)
{
  return "10 PUNCH CALC_VALUE(\"" + calculated_value + "\")";
}

/// `word` is in lower case
bool
anyUses(const std::vector<BasicProgram> & programs, const std::string & word)
{
  return std::any_of(programs.begin(),
                     programs.end(),
                     [&](const BasicProgram & program) {
                       return (" " + canonical(program.text) + " ").find(" " + word + " ") !=
                              std::string::npos;
                     });
}
} // namespace

Columns::Columns(Worker & worker,
                 const std::map<std::string, std::string> & callable,
                 const std::string & parameter)
  : _worker(worker)
{
  auto & p = worker.phreeqc();
  for (auto & [number, block] : p.UserPunch_map)
  {
    if (!p.SelectedOutput_map.count(number))
      worker.runInput(
          {{"SELECTED_OUTPUT " + std::to_string(number), "END", ""}, {"-reset false", "END", ""}},
          parameter);
    const BasicProgram program{"USER_PUNCH " + std::to_string(number), block.Get_rate()->commands};
    const auto programs = withCalled(program, callable);
    _programs.insert(_programs.end(), programs.begin(), programs.end());
    if (const std::string refusal = need(programs); !refusal.empty())
    {
      worker.warn("The columns of " + program.name +
                  " are left out: " + refusal.substr(0, refusal.find(", but")) + ".");
      p.SelectedOutput_map[number].Set_user_punch(false);
      continue;
    }
    for (const auto & heading : block.Get_headings())
      _found.emplace_back(number, heading);
  }
  for (auto & entry : p.SelectedOutput_map)
  {
    auto & block = entry.second;
    for (const auto & value : block.Get_calculate_values())
      if (const std::string refusal =
              need(withCalled({"SELECTED_OUTPUT", punchOf(value.first)}, callable));
          !refusal.empty())
        throw Error(parameter, refusal);
    block.Set_sim(false);
    block.Set_state(false);
    block.Set_soln(false);
    block.Set_dist(false);
    block.Set_time(false);
    block.Set_step(false);
    block.Set_rxn(false);
    block.Set_ph(false); // these two are fields anyway
    block.Set_pe(false);
  }
}

std::string
Columns::need(const std::vector<BasicProgram> & programs)
{
  const BasicNeeds needs = examine(programs);
  if (!needs.refusal.empty())
    return needs.refusal;
  _needs.clock |= needs.clock;
  _needs.step |= needs.step || anyUses(programs, "time");
  _needs.properties |= needs.properties;
  return "";
}

void
Columns::discover()
{
  _worker.punch(
      [this](int block, const char * heading, std::optional<double> value)
      {
        const Key key{block, heading};
        if (std::find(_found.begin(), _found.end(), key) == _found.end())
          _found.push_back(key);
        _is_text.emplace(key, true).first->second &= !value;
      });
}

void
Columns::addTo(LayoutBuilder & builder)
{
  for (const auto & key : _found)
    if (_is_text[key])
      _worker.warn("The column " + key.second + " holds text, and is left out.");
    else if (!_places.count(key))
    {
      const auto [name, units] = nameAndUnits(key.second);
      _places[key] = builder.addColumn(name, units);
    }
}

void
Columns::report(double * reported)
{
  if (_places.empty())
    return;
  for (const auto & column : _places) // a program need not PUNCH each of them
    reported[column.second] = 0;
  // PHREEQC's clock would stand at 0 without kinetics, and TIME be that of some earlier substep
  auto & p = _worker.phreeqc();
  const bool kinetics = p.use.Get_kinetics_in();
  p.use.Set_kinetics_in(true);
  p.rate_time = p.rate_kin_time;
  _worker.punch(
      [&](int block, const char * heading, std::optional<double> number)
      {
        const double value = number.value_or(NAN);
        if (const int place = placeOf(block, heading); place >= 0)
        {
          // The logarithm of what is absent must not stop a run
          if (!std::isfinite(value))
            _worker.warn(notFiniteWarning(heading));
          reported[place] = std::isfinite(value) ? value : no_column_value;
        }
      });
  p.use.Set_kinetics_in(kinetics);
}

int
Columns::placeOf(int block, const std::string & heading) const
{
  const auto found = _places.find({block, heading});
  return found == _places.end() ? -1 : static_cast<int>(found->second);
}

void
addOptionColumns(const SelectedOutput & options,
                 const std::function<int(const std::string &)> & place_of,
                 ColumnSources & sources)
{
  const auto add = [&](const std::string & heading,
                       const std::string & function,
                       const std::vector<std::string> & names = {},
                       std::optional<double> absent = {})
  {
    if (const int place = place_of(heading); place >= 0)
      sources.plain.push_back({place, heading, {function, names, {}}, absent});
  };
  if (options.Get_temp())
    add("temp(C)", "TC");
  if (options.Get_alk())
    add("Alk(eq/kgw)", "ALK");
  if (options.Get_mu())
    add("mu", "MU");
  if (options.Get_water())
    add("mass_H2O", "TOT", {"water"});
  if (options.Get_charge_balance())
    add("charge(eq)", "CHARGE_BALANCE");
  if (options.Get_percent_error())
    add("pct_err", "PERCENT_ERROR");
  for (const auto & [name, master] : options.Get_totals())
    if (name == "H" || name == "O") // not TOT's, which count the water
      sources.obstacle = "only PHREEQC computes -totals " + name;
    else // what is no master species reads 0
      add(name + "(mol/kgw)", name == "Alkalinity" ? "ALK" : "TOT", {master ? name : ""});
  for (const auto & species : options.Get_molalities())
    add("m_" + species.first + "(mol/kgw)", "MOL", {species.first}, 0);
  for (const auto & species : options.Get_activities())
    add("la_" + species.first, "LA", {species.first}, no_column_value);
  for (const auto & phase : options.Get_pure_phases())
  {
    add(phase.first, "EQUI", {phase.first});
    add("d_" + phase.first, "EQUI_DELTA", {phase.first});
  }
  for (const auto & phase : options.Get_si())
    add("si_" + phase.first, "SI", {phase.first}, no_column_value);
  if (!options.Get_gases().empty())
    for (const char * heading : {"pressure", "total mol", "volume"})
      add(heading, "-gases", {heading});
  for (const auto & gas : options.Get_gases())
    add("g_" + gas.first, "GAS", {gas.first});
  for (const auto & reactant : options.Get_kinetics())
  {
    add("k_" + reactant.first, "KIN", {reactant.first});
    add("dk_" + reactant.first, "KIN_DELTA", {reactant.first});
  }
  for (const auto & member : options.Get_s_s())
    add("s_" + member.first, "S_S", {member.first});
  for (const auto & ratio : options.Get_isotopes())
    add("I_" + ratio.first, "ISO", {ratio.first});
  for (const auto & value : options.Get_calculate_values())
    sources.programs.push_back({{"-calculate_values", punchOf(value.first), "", {}},
                                {{place_of("V_" + value.first), "V_" + value.first}}});
}

ColumnSources
Columns::sources(const std::vector<BasicSource> & rates,
                 const std::map<std::string, std::string> & callable) const
{
  ColumnSources sources;
  auto & p = _worker.phreeqc();
  for (auto & [block, options] : p.SelectedOutput_map)
  {
    if (!options.Get_active())
      continue;
    addOptionColumns(
        options, [&, n = block](const auto & heading) { return placeOf(n, heading); }, sources);
    const auto punch = p.UserPunch_map.find(block);
    if (punch == p.UserPunch_map.end() || !options.Get_user_punch())
      continue;
    std::vector<std::string> headings = punch->second.Get_headings();
    const std::size_t given = headings.size();
    const std::string unnamed = "no_heading_";
    for (const auto & [number, heading] : _found)
      if (number == block && heading.rfind(unnamed, 0) == 0)
        while (std::find(headings.begin(), headings.end(), heading) == headings.end() &&
               headings.size() < given + _found.size())
          headings.push_back(unnamed + std::to_string(headings.size() - given + 1));
    auto & program = sources.programs.emplace_back();
    program.source = {
        "USER_PUNCH " + std::to_string(block), punch->second.Get_rate()->commands, "", {}};
    for (const std::string & heading : headings)
      program.places_and_headings.emplace_back(placeOf(block, heading), heading);
  }

  bool puts = false;
  for (const BasicSource & rate : rates)
    puts |= anyUses(withCalled({rate.name, rate.text}, callable), "put");
  for (const auto & program : sources.programs)
    if (const auto all = withCalled({"", program.source.text}, callable);
        puts && (anyUses(all, "get") || anyUses(all, "exists")))
      sources.obstacle = program.source.name + " may GET what a rate has PUT";
  return sources;
}
} // namespace poet
