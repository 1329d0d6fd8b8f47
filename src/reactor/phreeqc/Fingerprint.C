#include "reactor/phreeqc/Fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <iomanip>
#include <sstream>

namespace poet
{
namespace
{
std::string
digest(const std::string & text)
{
  std::ostringstream hex;
  hex << std::hex << std::setfill('0') << std::setw(16) << XXH64(text.data(), text.size(), 0);
  return hex.str();
}

std::string
words(const std::string & line)
{
  std::istringstream stream(line);
  std::string text;
  for (std::string word; stream >> word;)
    text += word + ' ';
  return text + '\n';
}

template <typename... Values>
void
line(std::ostream & text, const Values &... values)
{
  ((text << values << ' '), ...) << '\n';
}

template <typename Sites>
void
describeSites(std::ostream & text, const Sites & sites)
{
  for (const auto & site : sites)
    if (!(site.Get_phase_name() + site.Get_rate_name()).empty())
      line(text,
           site.Get_formula(),
           "phase=" + site.Get_phase_name(),
           "rate=" + site.Get_rate_name(),
           site.Get_phase_proportion());
}

void
describe(std::ostream & text, cxxKinetics & kinetics)
{
  line(text,
       "KINETICS",
       kinetics.Get_use_cvode(),
       kinetics.Get_cvode_order(),
       kinetics.Get_rk(),
       kinetics.Get_step_divide());
  for (auto & reactant : kinetics.Get_kinetics_comps())
  {
    line(text, reactant.Get_rate_name(), "tol", reactant.Get_tol(), "m0", reactant.Get_m0());
    for (const auto & [formula, moles] : reactant.Get_namecoef())
      line(text, formula, moles);
    for (const double parameter : reactant.Get_d_params())
      line(text, parameter);
  }
}

void
describe(std::ostream & text, cxxSurface & surface)
{
  line(text,
       "SURFACE",
       surface.Get_type(),
       surface.Get_dl_type(),
       surface.Get_only_counter_ions(),
       surface.Get_thickness(),
       surface.Get_debye_lengths(),
       surface.Get_DDL_limit());
  for (const auto & site : surface.Get_surface_comps())
    line(text, site.Get_master_element());
  describeSites(text, surface.Get_surface_comps());
  for (const auto & charge : surface.Get_surface_charges())
    line(text,
         charge.Get_name(),
         charge.Get_specific_area(),
         charge.Get_capacitance0(),
         charge.Get_capacitance1());
}
} // namespace

std::map<std::string, std::string>
fingerprintOf(const PhreeqcText & database,
              const PhreeqcText & input,
              const std::vector<BasicProgram> & rates)
{
  std::map<std::string, std::string> parts;
  for (const auto & line : database)
    parts["database"] += words(line.text);
  for (const auto & line : input)
    if ((definesChemistry(line.keyword) && line.keyword != "RATES") ||
        line.keyword == "SELECTED_OUTPUT" || line.keyword == "USER_PUNCH")
      parts[line.keyword] += words(line.text);
  for (const auto & rate : rates)
    parts[rate.name] = canonical(rate.text);
  for (auto & part : parts)
    part.second = digest(part.second);
  return parts;
}

std::string
constantsOf(Cell cell)
{
  std::ostringstream text;
  text.precision(15);
  line(text, "pressure", cell.solution.Get_patm());
  if (cell.phases)
    for (const auto & [name, phase] : cell.phases->Get_pp_assemblage_comps())
      line(text,
           "EQUILIBRIUM_PHASES",
           name,
           phase.Get_si_org(),
           phase.Get_add_formula(),
           phase.Get_force_equality(),
           phase.Get_dissolve_only(),
           phase.Get_precipitate_only());
  if (cell.kinetics)
    describe(text, *cell.kinetics);
  if (cell.exchange)
  {
    line(text, "EXCHANGE", cell.exchange->Get_pitzer_exchange_gammas());
    describeSites(text, cell.exchange->Get_exchange_comps());
  }
  if (cell.surface)
    describe(text, *cell.surface);
  if (cell.gas)
  {
    const bool fixed_pressure = cell.gas->Get_type() == cxxGasPhase::GP_PRESSURE;
    line(text, "GAS_PHASE", fixed_pressure, fixed_pressure ? cell.gas->Get_total_p() : 0);
    for (const auto & gas : cell.gas->Get_gas_comps())
      line(text, gas.Get_phase_name());
  }
  if (cell.solid_solutions)
    for (const auto & [name, solid] : cell.solid_solutions->Get_SSs())
    {
      line(text, "SOLID_SOLUTIONS", name, solid.Get_ag0(), solid.Get_ag1());
      for (const auto & member : solid.Get_ss_comps())
        line(text, member.Get_name());
    }
  return text.str();
}
} // namespace poet
