#include "reactor/phreeqc/BasicReader.h"

#include "reactor/equations/DatabaseLookup.h"

#include <Phreeqc.h>

namespace poet
{
namespace
{
std::optional<double>
formulaWeight(Phreeqc & phreeqc, const Quantity & quantity)
{
  const char * formula = nullptr;
  if (quantity.function == "GFW")
    formula = quantity.names[0].c_str();
  else if (quantity.function == "PHASE_GFW")
  {
    int index = 0;
    const auto * found = phreeqc.phase_bsearch(quantity.names[0].c_str(), &index, FALSE);
    formula = found ? found->formula : "";
  }
  double weight = 0;
  if (!formula || phreeqc.compute_gfw(formula, &weight) != OK)
    return std::nullopt;
  return weight;
}

std::optional<double>
constantOf(Phreeqc & phreeqc, const Quantity & quantity)
{
  const std::string & function = quantity.function;
  if (function != "PHASE_VM" && function != "SI" && function != "SR" &&
      function.rfind("PR_", 0) != 0)
    return formulaWeight(phreeqc, quantity);
  int index = 0;
  const auto * found = phreeqc.phase_bsearch(quantity.names[0].c_str(), &index, FALSE);
  if (function == "PHASE_VM")
    return found ? found->logk[vm0] : 0;
  // PHREEQC's values for a phase that it does not know
  return found ? std::nullopt : std::optional(function == "SI" ? -99 : 1e-99);
}

class Lookup : public DatabaseLookup
{
public:
  explicit Lookup(Phreeqc & phreeqc) : _phreeqc(phreeqc) {}

  double molarMass(const std::string & species) const override
  {
    double weight = 0;
    _phreeqc.compute_gfw(species.c_str(), &weight);
    return weight;
  }
  double atomicMass(const std::string & element) const override
  {
    return _phreeqc.master_bsearch_primary(element.c_str())->elt->gfw;
  }

  double atoms(const Species & species, const std::string & element) const override
  {
    const phase * solid = phaseOf(species);
    for (const elt_list & part :
         solid ? solid->next_elt : _phreeqc.s_search(species.name.c_str())->next_elt)
      if (part.elt && element == part.elt->name)
        return part.coef;
    return 0;
  }
  bool matches(const Species & species, const std::string & pattern) const override
  {
    const phase * solid = phaseOf(species);
    return _phreeqc.match_elts_in_species(solid ? solid->formula : species.name.c_str(),
                                          pattern.c_str()) == TRUE;
  }

  std::optional<Reaction> reaction(const Quantity & quantity) const override
  {
    const char * name = quantity.names.at(0).c_str();
    std::array<double, MAX_LOG_K_INDICES> k{};
    Reaction result;
    // A phase's other terms are its products. A species' are what it is formed from.
    const auto take = [&](double * own, std::vector<name_coef> & added, CReaction & terms, int sign)
    {
      _phreeqc.select_log_k_expression(own, k.data());
      _phreeqc.add_other_logk(k.data(), added);
      for (const rxn_token * token = terms.token.data() + 1; token->s; ++token)
        if (token->s->type <= H2O)
          result.products[token->s->name] += sign * token->coef;
    };
    int index = 0;
    if (phase * solid = _phreeqc.phase_bsearch(name, &index, FALSE);
        solid && quantity.function == "LK_PHASE")
    {
      CReaction & terms = solid->replaced ? solid->rxn_s : solid->rxn;
      take(terms.logk, solid->add_logk, terms, 1);
      result.solid_volume = solid->logk[vm0];
    }
    else if (species * formed = _phreeqc.s_search(name);
             formed && quantity.function == "LK_SPECIES")
    {
      take(formed->logk, formed->add_logk, formed->rxn, -1);
      if (formed->type <= H2O)
        result.products[formed->name] += 1;
    }
    else if (quantity.function == "LK_NAMED" && _phreeqc.logk_search(name))
    {
      std::vector<name_coef> named(1);
      named[0].name = name;
      named[0].coef = 1;
      _phreeqc.add_other_logk(k.data(), named);
    }
    else
      return {};
    result.log_k = {{k[logK_T0], k[delta_h], k[T_A1], k[T_A2], k[T_A3], k[T_A4], k[T_A5], k[T_A6]}};
    return result;
  }

private:
  /// Null for a dissolved or sorbed species
  const phase * phaseOf(const Species & species) const
  {
    int index = 0;
    return species.kind == Species::Kind::Member || species.kind == Species::Kind::Phase
               ? _phreeqc.phase_bsearch(species.name.c_str(), &index, FALSE)
               : nullptr;
  }

  Phreeqc & _phreeqc;
};
} // namespace

BasicContext
readBasicContext(Phreeqc & phreeqc)
{
  BasicContext context;
  for (const auto * program : phreeqc.calculate_value)
    context.callable[program->name] = program->commands;
  context.stored = phreeqc.save_values;
  context.constant = [&phreeqc](const Quantity & quantity)
  { return constantOf(phreeqc, quantity); };
  context.rate_parameters = {{"RATE_PK", phreeqc.rate_parameters_pk},
                             {"RATE_SVD", phreeqc.rate_parameters_svd},
                             {"RATE_HERMANSKA", phreeqc.rate_parameters_hermanska}};
  for (const auto & [salt, ions] : phreeqc.mean_gammas)
    context.salts[salt] = ions;
  return context;
}

std::shared_ptr<const DatabaseLookup>
databaseLookup(Phreeqc & phreeqc)
{
  return std::make_shared<Lookup>(phreeqc);
}
} // namespace poet
