// For valences.patch
#pragma once

#include <algorithm>
#include <cmath>

/// log10, from the activities of the present basis
inline double
logActivityOf(const species & one)
{
  double sum = one.lk;
  for (const rxn_token * token = one.rxn_x.token.data() + 1; token->s; ++token)
    sum += token->coef * token->s->la;
  return sum;
}

/// The power and the charge of the ion whose activity coefficient an exchange species takes. See
/// ChemicalSystem::Rivalry, which states the same rule for the equations.
inline void
exchangedIon(const Phreeqc & phreeqc, const species & sorbed, double & power, double & charge)
{
  const species * ion = nullptr;
  for (const rxn_token * token = sorbed.rxn_s.token.data() + 1; token->s; ++token)
    if (token->s->type <= HPLUS)
    {
      ion = token->s;
      power = token->coef;
      charge = ion->z;
    }
  if (!ion || !ion->secondary || ion->primary || phreeqc.state < REACTION)
    return;
  const master * primary = ion->secondary->elt->primary;
  for (std::size_t m = primary->number + 1;
       m < phreeqc.master.size() && phreeqc.master[m]->elt->primary == primary;
       ++m)
    if (const master & rival = *phreeqc.master[m];
        rival.s->z == 0 && !rival.s->primary && rival.s->in)
    {
      const double t = std::clamp(logActivityOf(*rival.s) - logActivityOf(*ion) + 1, 0., 1.);
      const double weight = t * t * (3 - 2 * t), part = 1 - weight + weight / rival.coef;
      charge *= std::sqrt((1 - weight) / part);
      power *= part;
      return;
    }
}
