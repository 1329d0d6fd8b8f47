// The members that config/library/hooks.patch adds to the class PhreeqcRM, and their C names
#include "library/Accelerator.h"
#include "library/poet_reactor.h"

#include <CSelectedOutput.hxx>
#include <IPhreeqcPhast.h>
#include <PhreeqcRM.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace
{
/// PhreeqcRM passes times to PHREEQC as text, with six digits
double
asPrinted(double seconds)
{
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.begin(), text.end(), seconds, std::chars_format::general, 6);
  std::from_chars(text.begin(), end.ptr, seconds);
  return seconds;
}

template <typename Call>
IRM_RESULT
withModule(int id, Call call)
{
  PhreeqcRM * module = PhreeqcRM::GetInstance(id);
  return module ? call(*module) : IRM_BADINSTANCE;
}
} // namespace

void (*PhreeqcRM::python_hook)(PhreeqcRM &, bool) = nullptr;

bool
PhreeqcRM::StepByAccelerator()
{
  poet::Module module;
#ifdef USE_MPI
  module.communicator = MPI_Comm_c2f(phreeqcrm_comm);
  const auto &saturation = saturation_worker, &last_saturation = old_saturation_worker;
  const auto & mask = print_chem_mask_worker;
  const auto placeOf = [this](int cell) { return cell - start_cell[mpi_myself]; };
#else
  const auto &saturation = saturation_root, &last_saturation = old_saturation_root;
  const auto & mask = print_chem_mask_root;
  const auto placeOf = [this](int cell) { return backward_mapping[cell][0]; };
#endif
  for (int n = 0; n < nthreads; ++n)
    module.parts.push_back({workers[n],
                            start_cell[n + mpi_myself],
                            end_cell[n + mpi_myself] + 1,
                            &workers[n]->CSelectedOutputMap,
                            &workers[n]->SelectedOutputMap});
  module.prints = print_chemistry_on[0];
  for (int cell = module.first(); cell < module.end(); ++cell)
  {
    // The limits are those of RunCellsThread and PartitionUZ
    using Demand = poet::Module::Demand;
    const int i = placeOf(cell);
    if (partition_uz_solids && std::abs(last_saturation[i] - saturation[i]) >= 1e-8)
      module.demands.push_back(Demand::Partition);
    else if (saturation[i] <= 1e-6)
      module.demands.push_back(Demand::Dry);
    else
      module.demands.push_back(module.prints && mask[i] ? Demand::Print : Demand::React);
  }
  if (const auto charge = std::find(components.begin(), components.end(), "Charge");
      charge != components.end())
    module.elements.assign(charge + 1, components.end());
  module.time = asPrinted(time - time_step);
  module.dt = asPrinted(time_step);
  module.selected_output = selected_output_on;
  module.species = species_save_on;
  try
  {
    accelerator->step(std::move(module));
    return true;
  }
  catch (const std::exception & error)
  {
    ErrorMessage(error.what());
    return false;
  }
}

bool
PhreeqcRM::HeldConcentrations(int cell, std::vector<double> & d, double litres, double density)
{
  double kg_of_water = 0;
  if (!accelerator->give(cell, d, kg_of_water))
    return false;
  if (component_h2o)
  {
    const double water = kg_of_water * 1e3 / gfw[0];
    d[0] -= 2 * water;
    d[1] -= water;
    d.insert(d.begin(), water);
  }
  // Only FindComponents follows SetComponentH2O
  d.resize(components.size());
  enum Units
  {
    MgPerLitre = 1,
    MolPerLitre
  };
  for (std::size_t i = 0; i < d.size(); ++i)
    d[i] = units_Solution == MolPerLitre  ? d[i] / litres
           : units_Solution == MgPerLitre ? d[i] * gfw[i] * 1000 / litres
                                          : d[i] * gfw[i] / 1000 / (density * litres);
  return true;
}

IRM_RESULT
PhreeqcRM::Refuse(const std::string & method, const std::string & reason)
{
  phreeqcrm_error_string.clear();
  ErrorMessage(reason);
  return ReturnHandler(IRM_INVALIDARG, "PhreeqcRM::" + method);
}

IRM_RESULT
PhreeqcRM::SetTolerance(double tolerance)
{
  return accelerator->setTolerance(tolerance)
             ? IRM_OK
             : Refuse("SetTolerance", "The tolerance must lie between 0 and 1.");
}

double
PhreeqcRM::GetTolerance()
{
  return accelerator->tolerance();
}

IRM_RESULT
PhreeqcRM::SetCacheMode(const std::string & mode)
{
  return accelerator->setMode(mode)
             ? IRM_OK
             : Refuse("SetCacheMode", "The mode must be tolerance, equations or off.");
}

std::string
PhreeqcRM::GetReportString()
{
  return accelerator->report();
}

IRM_RESULT
RM_SetTolerance(int id, double tolerance)
{
  return withModule(id, [&](PhreeqcRM & module) { return module.SetTolerance(tolerance); });
}

double
RM_GetTolerance(int id)
{
  PhreeqcRM * module = PhreeqcRM::GetInstance(id);
  return module ? module->GetTolerance() : static_cast<double>(IRM_BADINSTANCE);
}

IRM_RESULT
RM_SetCacheMode(int id, const char * mode)
{
  return withModule(id, [&](PhreeqcRM & module) { return module.SetCacheMode(mode ? mode : ""); });
}

int
RM_GetReportLength(int id)
{
  PhreeqcRM * module = PhreeqcRM::GetInstance(id);
  return module ? static_cast<int>(module->GetReportString().size()) : IRM_BADINSTANCE;
}

IRM_RESULT
RM_GetReport(int id, char * report, int size)
{
  return withModule(id,
                    [&](PhreeqcRM & module)
                    {
                      const std::string text = module.GetReportString();
                      if (!report || size <= static_cast<int>(text.size()))
                        return IRM_INVALIDARG;
                      std::memcpy(report, text.c_str(), text.size() + 1);
                      return IRM_OK;
                    });
}
