#include "reactor/phreeqc/Borrowing.h"

#include "reactor/phreeqc/Cell.h"

#include <Reaction.h>
#include <Temperature.h>
#include <cxxMix.h>

#include <algorithm>

namespace poet
{
template <typename Value, typename First>
void
Borrowing::share(Value & member, First && workers_own)
{
  _swaps.emplace_back([&member, other = Value(std::forward<First>(workers_own))]() mutable
                      { std::swap(member, other); });
}

Borrowing::Borrowing(Worker & worker, Phreeqc & borrowed) : _worker(worker), _borrowed(borrowed)
{
  auto & p = borrowed;
  p.shortcuts = {}; // names may have got new meanings
  const auto empty = [this](auto &... maps) { (share(maps, std::decay_t<decltype(maps)>()), ...); };
  Cell none;
  forEachKind(none, p, [&](auto &, auto & map) { empty(map); });
  empty(p.Rxn_solution_map, p.Rxn_mix_map, p.Rxn_reaction_map, p.Rxn_temperature_map);
  empty(p.Rxn_pressure_map, p.SelectedOutput_map, p.UserPunch_map, p.save_species);

  const auto same = [this](auto &... members) { (share(members, members), ...); };
  same(p.pr, p.state, p.incremental_reactions, p.initial_total_time, p.input_error);
  same(p.save_values, p.save_strings, p.count_warnings, p.shortcuts.on, p.shortcuts.basis);
  same(p.itmax, p.equi_delay, p.aqueous_only, p.negative_concentrations, p.always_full_pitzer);
  same(p.mass_water_switch, p.calculating_deriv, p.ineq_tol, p.step_size, p.pe_step_size);
  same(p.min_value, p.pp_column_scale, p.debug_model, p.debug_prep, p.debug_set);
  same(p.debug_diffuse_layer);

  share(p.phrq_io, &worker);
  share(p.convergence_tolerance, std::min(p.convergence_tolerance, Worker::tight_tolerance));
  share(p.diagonal_scale, TRUE);
}

void
Borrowing::begin()
{
  _own = _worker.exchange(&_borrowed);
  for (auto & swap : _swaps)
    swap();
}

void
Borrowing::end()
{
  if (!_own)
    return;
  for (auto & swap : _swaps)
    swap();
  _borrowed.last_model.force_prep = true;
  _borrowed.use.init();
  _worker.exchange(std::exchange(_own, nullptr));
}
} // namespace poet
