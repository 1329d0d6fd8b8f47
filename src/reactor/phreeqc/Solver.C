#include "reactor/phreeqc/Solver.h"

#include <algorithm>
#include <sstream>

namespace poet
{
namespace
{
/// Setting up the equations of a gas phase, a diffuse layer or tied sites reads the cell's amounts
bool
equationsAreGeneral(Cell & cell)
{
  const auto tied = [](auto & sites)
  { return sites && (sites->Get_related_phases() || sites->Get_related_rate()); };
  return !cell.gas && !tied(cell.exchange) && !tied(cell.surface) &&
         !(cell.surface && cell.surface->Get_dl_type() != cxxSurface::NO_DL);
}
} // namespace

Solver::Solver(Worker & worker, const StateLayout & layout, bool properties)
  : _phreeqc(worker.phreeqc()),
    _scratch(_phreeqc, layout),
    _stored_numbers(_phreeqc.save_values),
    _stored_strings(_phreeqc.save_strings)
{
  auto & p = _phreeqc;
  p.pr.all = p.pr.status = p.pr.logfile = FALSE;
  p.pr.punch = TRUE;
  p.pr.warnings = -1;
  p.debug_model = p.debug_prep = p.debug_set = p.debug_diffuse_layer = FALSE;
  p.incremental_reactions = FALSE;
  p.shortcuts.on = true;
  p.shortcuts.skip_properties = !properties;
  _printing = p.pr;
  for (int * setting : {&p.itmax,
                        &p.diagonal_scale,
                        &p.equi_delay,
                        &p.aqueous_only,
                        &p.negative_concentrations,
                        &p.always_full_pitzer,
                        &p.mass_water_switch,
                        &p.calculating_deriv,
                        &p.debug_model,
                        &p.debug_diffuse_layer,
                        &p.input_error})
    _integers.emplace_back(setting, *setting);
  for (double * setting : {&p.ineq_tol,
                           &p.convergence_tolerance,
                           &p.step_size,
                           &p.pe_step_size,
                           &p.min_value,
                           &p.pp_column_scale})
    _reals.emplace_back(setting, *setting);
}

const std::vector<Attempt> &
Solver::attempts()
{
  using Guess = std::pair<double, double>;
  static const std::vector<Attempt> list{{},
                                         {true, {}},
                                         {false, Guess{7, 4}, true},
                                         {true, Guess{3, 15}, true, 4},
                                         {true, Guess{10, -7}, true, 4, true},
                                         {false, {}, false, 32},
                                         {false, {}, true, 1, false, 1e-10},
                                         {true, Guess{7, 4}, true, 8, true, 1e-8}};
  return list;
}

Solver::Start
Solver::start(int zone) const
{
  Start start{zone, {}, _scratch.copy()};
  for (std::size_t i = 0; i < _phreeqc.count_unknowns; ++i)
    if (const auto & unknown = *_phreeqc.x[i]; unknown.type == MB && !unknown.master[0]->s->primary)
      start.basis.push_back(unknown.master[0]);
  return start;
}

void
Solver::reset(const Attempt & attempt)
{
  auto & p = _phreeqc;
  for (const auto & [setting, value] : _integers)
    *setting = value;
  for (const auto & [setting, value] : _reals)
    *setting = value;
  p.convergence_tolerance = std::max(p.convergence_tolerance, attempt.tolerance);
  if (attempt.small_steps)
  {
    p.itmax *= 4;
    p.step_size = std::min(p.step_size, 5.0);
    p.pe_step_size = std::min(p.pe_step_size, 2.0);
  }
  p.save_values = _stored_numbers;
  p.save_strings = _stored_strings;
  p.count_warnings = 0;
  p.shortcuts.limit.reached = false;
}

void
Solver::recover()
{
  auto & p = _phreeqc;
  _reusable = -1;
  p.pr = _printing;
  p.shortcuts.searching = false;
  p.free_cvode();
  delete p.cvode_pp_assemblage_save;
  delete p.cvode_ss_assemblage_save;
  p.cvode_pp_assemblage_save = nullptr;
  p.cvode_ss_assemblage_save = nullptr;
}

bool
Solver::solve(Cell & cell,
              const Start * start,
              double time,
              double dt,
              const Attempt & attempt,
              const std::function<void()> & observe)
{
  auto & p = _phreeqc;
  reset(attempt);
  if (start)
    _scratch.restore(start->scratch);
  // PHREEQC itself notices when an element has come or gone
  p.last_model.force_prep = !start || start->zone != _reusable ||
                            start->basis != p.shortcuts.basis || p.shortcuts.basis_switched;
  p.shortcuts.basis = start ? start->basis : std::vector<master *>();
  _reusable = start && equationsAreGeneral(cell) ? start->zone : -1;
  if (attempt.ph_pe)
  {
    cell.solution.Set_ph(attempt.ph_pe->first);
    cell.solution.Set_pe(attempt.ph_pe->second);
  }
  if (cell.kinetics && attempt.other_integrator)
    cell.kinetics->Set_use_cvode(!cell.kinetics->Get_use_cvode());
  const int substeps = cell.kinetics && dt > 0 ? attempt.substeps : 1;
  putCell(std::move(cell), p);

  // The steps of PHREEQC's RUN_CELLS
  try
  {
    p.state = REACTION;
    p.initial_total_time = time;
    p.count_total_steps = 1;
    for (int i = 0; i < substeps; ++i)
    {
      p.set_advection(Cell::slot, TRUE, TRUE, Cell::slot);
      p.set_initial_moles(Cell::slot);
      p.rate_sim_time = p.rate_sim_time_start = dt * i / substeps;
      p.run_reactions(Cell::slot, dt / substeps, TRUE, 1);
      p.rate_sim_time = dt * (i + 1) / substeps;
      if (i + 1 == substeps)
        observe();
      p.saver();
    }
  }
  catch (const IPhreeqcStop &)
  {
    recover();
    return false;
  }
  cell = takeCell(p);
  return p.get_input_errors() == 0;
}

std::vector<double>
Solver::rates(double time, double step)
{
  _phreeqc.rate_kin_time = step;
  cxxKinetics & held = _phreeqc.Rxn_kinetics_map.at(Cell::slot);
  _phreeqc.use.Set_kinetics_ptr(&held);
  _phreeqc.use.Set_kinetics_in(true);
  _phreeqc.save_values = _stored_numbers;
  cxxKinetics copy = held;
  for (auto & reactant : copy.Get_kinetics_comps())
    reactant.Set_moles(0);
  _phreeqc.calc_kinetic_reaction(&copy, time);
  std::vector<double> saved;
  for (const auto & reactant : copy.Get_kinetics_comps())
    saved.push_back(reactant.Get_moles());
  return saved;
}

std::string
Solver::knobs() const
{
  std::ostringstream text;
  for (const auto & [setting, value] : _reals)
    if (setting == &_phreeqc.convergence_tolerance)
      text << "KNOBS\n  -convergence_tolerance " << value << '\n';
  for (const auto & [setting, value] : _integers)
    if (setting == &_phreeqc.diagonal_scale)
      text << "  -diagonal_scale " << (value ? "true" : "false") << '\n';
  return text.str();
}
} // namespace poet
