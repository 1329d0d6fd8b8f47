#include "reactor/phreeqc/InitialMoles.h"

#include "reactor/phreeqc/Chemistry.h"

namespace poet
{
PhreeqcText
holdInitialMoles(cxxKinetics & kinetics,
                 std::size_t reactant,
                 const std::vector<BasicProgram> & programs)
{
  auto & reactants = kinetics.Get_kinetics_comps();
  const std::string owner = reactants[reactant].Get_rate_name();
  const std::string name = owner + Chemistry::initial_moles_suffix;
  cxxKineticsComp holder;
  holder.Set_rate_name(name.c_str());
  holder.Set_m(reactants[reactant].Get_m0());
  holder.Set_m0(holder.Get_m());
  holder.Set_tol(reactants[reactant].Get_tol());
  reactants.push_back(holder);

  PhreeqcText text;
  const auto define = [&](const std::string & keyword, const std::string & title, const auto & body)
  {
    text.push_back({keyword + ";" + title + ";-start;" + body + ";-end", keyword, ""});
  };
  // Other rates may call the same programs, so this one gets copies
  const std::string suffix = "_of_" + owner;
  for (const auto & program : programs)
  {
    const std::string title = program.name.substr(program.name.find(' ') + 1);
    const std::string body = withInitialMoles(program.text, "KIN(\"" + name + "\")", suffix);
    if (&program == &programs.back())
      define("RATES", title, body);
    else
      define("CALCULATE_VALUES", title + suffix, body);
  }
  define("RATES", name, "10 SAVE 0");
  return text;
}
} // namespace poet
