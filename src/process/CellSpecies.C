#include "process/CellSpecies.h"

#include "model/Error.h"
#include "model/Locate.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/DissolvedSpecies.h"

#include <algorithm>

namespace poet
{
namespace
{
std::unique_ptr<DissolvedSpecies>
readSpecies(const Settings & settings, const Chemistry & chemistry)
{
  const auto & transport = settings.transport;
  if (transport.diffusion == 0)
    throw Error(transport.path + "/diffusion_model",
                "Diffusion by species needs a 'diffusion', such as 1e-9, for the species to which "
                "the database gives no -dw.");
  for (const auto & zone : settings.zones)
    if (zone.diffusion)
      throw Error(zone.path + "/diffusion",
                  "With 'diffusion_model = by_species' the database gives the coefficients. Give "
                  "the zone a 'porosity_exponent' for its tortuosity.");
  try
  {
    return std::make_unique<DissolvedSpecies>(chemistry, transport.diffusion);
  }
  catch (const std::runtime_error & obstacle)
  {
    throw Error(transport.path + "/diffusion_model",
                std::string("The species come from POET's own equations, which do not cover this "
                            "water: ") +
                    obstacle.what() + ".");
  }
}

std::vector<std::string>
guessNames(std::size_t count)
{
  std::vector<std::string> names;
  while (names.size() < count)
    names.push_back("species_guess:" + std::to_string(names.size()));
  return names;
}
} // namespace

CellSpecies::CellSpecies(ProcessContext & context)
  : _context(context),
    _species(readSpecies(context.settings, *context.chemistry)),
    _guesses(context.state.add(guessNames(_species->guessLength()))),
    _temperature{&context.temperature}
{
  _guesses.inherited = false;
  _guesses.labels.assign(_guesses.width(), "");
  if (!_species->hasOwnCoefficients())
    context.notices.say("dw", "The database gives no species a -dw, so all diffuse alike.");
}

CellSpecies::~CellSpecies() = default;

std::vector<NernstPlanck::Species>
CellSpecies::species() const
{
  std::vector<NernstPlanck::Species> all;
  for (std::size_t i = 0; i < _species->size(); ++i)
    all.push_back({_species->charge(i), _species->content(i)});
  return all;
}

double
CellSpecies::fastest()
{
  if (!_temperature.isStale())
    return _fastest;
  double hottest = -HUGE_VAL;
  for (std::size_t cell = 0; cell < _context.state.cells(); ++cell)
    if (_context.porosity[cell] > 0)
      hottest = std::max(hottest, _context.temperature[cell]);
  const auto & coefficients = _species->coefficients(maxOver(_context.domain.comm, hottest));
  _temperature.markCurrent();
  return _fastest = *std::max_element(coefficients.begin(), coefficients.end());
}

void
CellSpecies::solve(const double * components, int cell, double * guess, double * row)
{
  const std::size_t count = _species->size();
  const double celsius = row[2 * count] = _context.temperature[cell];
  double * mobility = row + count;
  if (!_species->solve(components, celsius, guess, row, mobility))
    throw Error(_context.settings.transport.path + "/diffusion_model",
                "The species of the water at " + describe(_context.domain.grid.cells[cell]) +
                    " were not found, at " + describe(celsius) + " C, in the step that starts at " +
                    describe(_context.clock[ProcessContext::Time]) + " s.");
  const auto & coefficients = _species->coefficients(celsius);
  // Far below an atom, the amounts are cut off but the activities are not
  constexpr double least = 1e-60;
  for (std::size_t i = 0; i < count; ++i)
    mobility[i] = row[i] > least ? coefficients[i] * mobility[i] / row[i] : 0;
}

void
CellSpecies::speciate(const Concentrations & now,
                      const std::vector<Outside> & outside,
                      double * of_cells,
                      double * of_outside)
{
  const std::size_t width = 2 * _species->size() + 1, length = _guesses.width();
  const auto & celsius = _context.temperature;
  double * guesses = _guesses.change().data();
  const auto solveAll = [&]
  {
    for (int cell = 0; cell < _context.domain.grid.owned; ++cell)
      if (_context.water[cell] > 0)
        solve(now.row(cell), cell, guesses + cell * length, of_cells + cell * width);
    std::vector<double> guess;
    for (std::size_t i = 0; i < outside.size(); ++i)
    {
      const auto & [face, cell, opening] = outside[i];
      double * row = of_outside + i * width;
      guess.assign(length, 0);
      if (i > 0 && opening == outside[i - 1].opening &&
          celsius[cell] == celsius[outside[i - 1].cell])
        std::copy_n(row - width, width, row);
      else
        solve(now.row(now.inflowRow(opening)), cell, guess.data(), row);
    }
  };
  together(_context.domain.comm, solveAll);
}
} // namespace poet
