#include "reactor/phreeqc/Scratch.h"

#include <algorithm>

namespace poet
{
Scratch::Scratch(Phreeqc & phreeqc, const StateLayout & layout) : _phreeqc(phreeqc)
{
  std::set<std::string> components;
  for (std::size_t i = 0; i < layout.components; ++i)
    components.insert(layout.variables[i].name);
  const auto mayOccur = [&](const std::vector<elt_list> & atoms)
  {
    return std::all_of(atoms.begin(),
                       atoms.end(),
                       [&](const elt_list & atom)
                       {
                         return !atom.elt || !atom.elt->master || atom.elt->master->type != AQ ||
                                components.count(atom.elt->name);
                       });
  };
  const auto add = [this](auto &... numbers) { (_numbers.push_back(&numbers), ...); };

  auto & p = phreeqc;
  add(p.tk_x, p.last_patm_x, p.mass_water_surfaces_x, p.mass_water_bulk_x, p.AW, p.COSMOT);
  for (auto * s : p.s)
    if (mayOccur(s->next_elt))
      add(s->la, s->lm, s->lg, s->lg_pitzer, s->dg, s->moles, s->dg_total_g, s->tot_g_moles);
  for (auto * f : p.phases)
    if (mayOccur(f->next_elt))
    {
      add(f->moles_x, f->p_soln_x, f->fraction_x, f->log10_lambda, f->log10_fraction_x);
      add(f->dn, f->dnb, f->dnc);
      if (f->t_c > 0)
        add(f->pr_a, f->pr_b, f->pr_alpha, f->pr_tk, f->pr_p, f->pr_phi, f->pr_si_f);
      _phases.push_back(f);
    }
}

Scratch::Copy
Scratch::copy() const
{
  Copy values;
  for (const double * number : _numbers)
    values.push_back(*number);
  return values;
}

void
Scratch::restore(const Copy & copy)
{
  for (std::size_t i = 0; i < _numbers.size(); ++i)
    *_numbers[i] = copy[i];
  for (auto * mineral : _phases)
    mineral->pr_in = false;

  auto & p = _phreeqc;
  p.iterations = p.g_iterations = p.gamma_iterations = 0;
  p.numerical_fixed_volume = false;
  p.full_pitzer = FALSE;
  p.OTEMP = p.OPRESS = -100; // Pitzer's and SIT's coefficients are then computed again
  p.shortcuts.water[0] = NAN;
}
} // namespace poet
