#include "reactor/phreeqc/Shares.h"

#include "model/Error.h"
#include "model/Text.h"
#include "reactor/phreeqc/Chemistry.h"

#include <algorithm>

namespace poet
{
namespace
{
struct Reactant
{
  std::string keyword, name;
  std::size_t amount;                 ///< its own variable
  std::vector<std::size_t> followers; ///< the variables that go with it
  std::string carrier;                ///< of a site that is tied to a mineral: "keyword:name"

  std::string title() const { return keyword + ":" + name; }
};

void
addVariables(const ReactantBinding::Site & site, std::vector<std::size_t> & variables)
{
  variables.push_back(site.amount);
  for (const auto & total : site.totals)
    variables.push_back(total.second);
  if (site.charge)
    variables.push_back(*site.charge);
}

/// The sites of one surface share its area and its charge
std::vector<std::size_t>
wholeSurface(const ReactantBinding & binding, const std::string & site)
{
  const auto surfaceOf = [](const std::string & name) { return name.substr(0, name.find('_')); };
  std::vector<std::size_t> variables;
  for (const auto & other : binding.surface)
    if (surfaceOf(other.name) == surfaceOf(site))
      addVariables(other, variables);
  for (const auto & layer : binding.layers)
    if (layer.name == surfaceOf(site))
    {
      variables.push_back(layer.grams);
      addVariables({"", layer.charge, layer.totals, layer.water}, variables);
    }
  return variables;
}

template <typename Component>
std::string
carrierOf(const std::string & site, std::vector<Component> & components)
{
  for (auto & component : components)
    if (component.Get_totals().count(site) && !component.Get_rate_name().empty())
      return "kinetics:" + component.Get_rate_name();
    else if (component.Get_totals().count(site) && !component.Get_phase_name().empty())
      return "equilibrium_phases:" + component.Get_phase_name();
  return "";
}

std::vector<Reactant>
reactantsOf(Cell & cell, const ReactantBinding & binding)
{
  std::vector<Reactant> all;
  auto next = binding.phases.begin();
  if (cell.phases)
    for (const auto & entry : cell.phases->Get_pp_assemblage_comps())
      all.push_back({"equilibrium_phases", entry.first, *next++, {}, ""});
  next = binding.kinetics.begin();
  if (cell.kinetics)
    for (const auto & reactant : cell.kinetics->Get_kinetics_comps())
      all.push_back({"kinetics", reactant.Get_rate_name(), *next++, {}, ""});
  next = binding.solid_solutions.begin();
  if (cell.solid_solutions)
    for (auto & entry : cell.solid_solutions->Get_SSs())
      for (const auto & member : entry.second.Get_ss_comps())
        all.push_back({"solid_solutions", member.Get_name(), *next++, {}, ""});
  if (cell.exchange)
    for (const auto & site : binding.exchange)
    {
      all.push_back({"exchange",
                     site.name,
                     site.amount,
                     {},
                     carrierOf(site.name, cell.exchange->Get_exchange_comps())});
      addVariables(site, all.back().followers);
    }
  if (cell.surface)
    for (const auto & site : binding.surface)
      all.push_back({"surface",
                     site.name,
                     site.amount,
                     wholeSurface(binding, site.name),
                     carrierOf(site.name, cell.surface->Get_surface_comps())});
  return all;
}

const Reactant &
findReactant(const std::vector<Reactant> & all, const std::string & name)
{
  std::vector<const Reactant *> found;
  std::vector<std::string> known;
  for (const auto & reactant : all)
  {
    known.push_back(reactant.name);
    if (lowerCase(name) == lowerCase(reactant.name) ||
        lowerCase(name) == lowerCase(reactant.title()))
      found.push_back(&reactant);
  }
  if (found.empty())
    throw Error("The zone has no mineral or site '" + name + "'. " +
                (all.empty() ? "It has none at all." : "It has: " + join(known) + ".") +
                nearestHint(name, known));
  if (found.size() > 1)
    throw Error("The zone has both " + found[0]->title() + " and " + found[1]->title() +
                ". Name one of these.");
  if (!found[0]->carrier.empty())
    throw Error(name + " is tied to " + found[0]->carrier + ". Give the amount of that instead.");
  return *found[0];
}
} // namespace

std::map<std::size_t, double>
sharesOf(const std::string & name,
         Cell cell,
         const ReactantBinding & binding,
         const std::vector<double> & initial)
{
  const auto all = reactantsOf(cell, binding);
  const Reactant & chosen = findReactant(all, name);
  const double amount = initial[chosen.amount];
  auto followers = chosen.followers;
  std::map<std::size_t, double> shares{{chosen.amount, 1}};
  for (const auto & other : all)
    if (lowerCase(other.carrier) == lowerCase(chosen.title()))
      followers.insert(followers.end(), other.followers.begin(), other.followers.end());
    else if (other.title() == chosen.title() + Chemistry::initial_moles_suffix)
      shares[other.amount] = amount > 0 ? initial[other.amount] / amount : 1;

  if (!followers.empty() && !(amount > 0))
    throw Error("The PHREEQC file has no moles of " + name +
                ", and so does not say what its sites hold. Give it any amount there.");
  for (const std::size_t variable : followers)
    shares[variable] = initial[variable] / amount;
  return shares;
}
} // namespace poet
