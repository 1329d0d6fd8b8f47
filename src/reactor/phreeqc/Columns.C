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
    const BasicNeeds needs = examine(programs);
    if (!needs.refusal.empty())
    {
      worker.warn("The columns of " + program.name +
                  " are left out: " + needs.refusal.substr(0, needs.refusal.find(", but")) + ".");
      p.SelectedOutput_map[number].Set_user_punch(false);
      continue;
    }
    need(needs);
    for (const auto & heading : block.Get_headings())
      _found.emplace_back(number, heading);
  }
  for (auto & entry : p.SelectedOutput_map)
  {
    auto & block = entry.second;
    for (const auto & value : block.Get_calculate_values())
    {
      const BasicNeeds needs = examine(
          withCalled({"SELECTED_OUTPUT", "10 SAVE CALC_VALUE(\"" + value.first + "\")"}, callable));
      if (!needs.refusal.empty())
        throw Error(parameter, needs.refusal);
      need(needs);
    }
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

void
Columns::need(const BasicNeeds & needs)
{
  if (needs.clock)
    _worker.warn("An output column reads TOTAL_TIME, so the cache can reuse little between steps.");
  _needs.clock |= needs.clock;
  _needs.step |= needs.step;
  _needs.properties |= needs.properties;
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
  _worker.punch(
      [&](int block, const char * heading, std::optional<double> number)
      {
        const double value = number.value_or(NAN);
        if (const auto found = _places.find({block, heading}); found != _places.end())
        {
          // The logarithm of what is absent must not stop a run, so it gets PHREEQC's mark for that
          if (!std::isfinite(value))
            _worker.warn(std::string("The column ") + heading +
                         " is not finite, and reads -999.999 there.");
          reported[found->second] = std::isfinite(value) ? value : -999.999;
        }
      });
}
} // namespace poet
