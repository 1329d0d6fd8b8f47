#include "RandomModel.h"
#include "chemistry/Files.h"

#include "reactor/equations/Equations.h"

#include <iostream>
#include <utility>

namespace poet::test
{
namespace
{
struct Tally
{
  long draws = 0, declined = 0, unresolved = 0;
};

/// The next state and pH; empty on failure
std::vector<double>
answer(CellSolver & solver,
       const Conditions & conditions,
       const std::vector<double> & state,
       std::vector<double> & reported)
{
  std::vector<double> next(state.size());
  if (!solver.react(conditions, state.data(), next.data(), reported.data()))
    return {};
  next.push_back(reported[StateLayout::ph]);
  return next;
}

class Agreement : public PhreeqcFiles
{
protected:
  /// The largest difference of a total, a phase or pH, as a part of 1e-8 of it, and its name
  static std::pair<double, std::string> difference(const StateLayout & layout,
                                                   const std::vector<double> & ours,
                                                   const std::vector<double> & theirs,
                                                   const std::vector<double> & slack)
  {
    std::pair<double, std::string> worst{
        std::abs(ours.back() - theirs.back()) /
            (1e-8 * std::max(std::abs(ours.back()), 1.) + slack.back()),
        "pH"};
    for (const auto & field : layout.fields)
      for (const std::size_t v : field.variables)
      {
        // A phase is what the balance of its scarcest element leaves
        double scale = HUGE_VAL;
        for (std::size_t c = StateLayout::first_element; c < layout.components; ++c)
          if (const double content = std::abs(layout.variables[v].content[c]); content > 0)
            scale = std::min(scale, ours[c] / content);
        const double allowed = 1e-8 * (ours[v] + (scale < HUGE_VAL ? scale : 0)) + 1e-14 + slack[v];
        std::ostringstream text;
        text.precision(12);
        text << layout.variables[v].name << " " << ours[v] << " for " << theirs[v];
        worst = std::max(worst, {std::abs(ours[v] - theirs[v]) / allowed, text.str()});
      }
    return worst;
  }

  void draw(const Shelf & shelf, std::uint64_t seed, int states, Tally & tally)
  {
    Dice dice(seed);
    const RandomModel model(shelf, dice);
    _settings.chemistry.database = shelf.database;
    reactants() = model.reactants;
    std::optional<Chemistry> chemistry;
    try
    {
      chemistry.emplace(with(model.text()));
    }
    catch (const Error &)
    {
      return; // PHREEQC cannot start on it
    }
    const StateLayout & layout = chemistry->layout();
    Equations equations(chemistry->system(0), layout);
    equations.setAccuracy(1e-12, 1e-8);
    std::vector<double> guess(layout.reported.size());

    for (int i = 0; i < (model.slow ? states / 10 : states); ++i)
    {
      std::vector<double> state = chemistry->initialState(0);
      const auto water = [&]
      { return chemistry->solution(1 + static_cast<int>(dice.between(0, RandomModel::waters))); };
      const std::vector<double> first = water(), second = water();
      const double part = dice.chance(0.5) ? dice.between(0, 1) : dice.decades(-6, 0);
      for (std::size_t c = 0; c < layout.components; ++c)
        state[c] = first[c] + part * (second[c] - first[c]);
      for (std::size_t v = layout.components; v < layout.width(); ++v)
        if (layout.variables[v].kind == StateLayout::Kind::EquilibriumPhase)
          state[v] *= dice.decades(-1, 0);
      const Conditions conditions{0, dice.chance(0.3) ? 25 : dice.between(0, shelf.hottest), 0, 0};
      if (dice.chance(0.5)) // else it starts from the last draw's result, however unlike
        std::fill(guess.begin(), guess.end(), 0.);

      const std::vector<double> ours = answer(equations, conditions, state, guess);
      const auto probe =
          chemistry->probe(conditions,
                           state.data(),
                           0,
                           ours.empty() ? Chemistry::Activities() : equations.activities());
      if (!probe)
        return; // each failure costs PHREEQC seconds
      // It can also find a second root of Peng and Robinson's equation, a gas that is liquid water
      if (probe->next[StateLayout::water] < 0.95 * state[StateLayout::water])
        continue;
      std::vector<double> theirs = probe->next;
      theirs.push_back(probe->ph);
      ++tally.draws;
      if (ours.empty())
      {
        ++tally.declined;
        continue;
      }
      std::vector<double> slack(ours.size());
      if (difference(layout, ours, theirs, slack).first <= 1)
        continue;

      // PHREEQC finds the pressure in a fixed volume to 0.001 atm
      for (std::size_t v = 0; equations.system.gas_pressure >= 0 && v < ours.size(); ++v)
        slack[v] = 1e-5 * std::abs(ours[v]);
      // PHREEQC stops at a residual of about 1e-10 mol in its balance of hydrogen
      for (const double oxygen : {-2e-10, 2e-10})
      {
        std::vector<double> shaken = state, kept = guess;
        shaken[StateLayout::oxygen] += oxygen;
        const std::vector<double> other = answer(equations, conditions, shaken, kept);
        for (std::size_t v = 0; v < other.size(); ++v)
          slack[v] += std::abs(other[v] - ours[v]);
      }
      // On rare states its result depends on its first guess, or on whether a solid was there
      // before
      for (const double * from : {std::as_const(state).data(), ours.data()})
        if (const auto second = difference(layout, ours, theirs, slack).first > 1
                                    ? chemistry->probe(conditions, from, 0, {})
                                    : std::nullopt)
        {
          std::vector<double> other = second->next;
          other.push_back(second->ph);
          for (std::size_t v = 0; v < other.size(); ++v)
            slack[v] += 1.001 * std::abs(other[v] - theirs[v]);
        }
      const auto [size, name] = difference(layout, ours, theirs, slack);
      ++tally.unresolved;
      EXPECT_LE(size, 1) << name << " in state " << i << " of seed " << seed;
    }
  }
};
} // namespace

TEST_F(Agreement, RandomEquilibriaArePhreeqcsOrAreDeclined)
{
  const std::vector<std::string> usual{
      "Fe", "Mn", "Al", "Si", "N", "P", "F", "Ba", "Sr", "Zn", "Pb", "Cu", "Cd"};
  std::vector<std::string> more = usual;
  more.insert(more.end(), {"As", "U", "Se"});
  std::vector<Shelf> shelves{
      {"phreeqc.dat", usual, 1000},
      {"wateq4f.dat", more, 700},
      {"minteq.v4.dat", more, 250},
      {"llnl.dat", more, 200},
      {"pitzer.dat", {"Ba", "Sr", "Br", "B", "Si", "Li"}, 500, false, true, false},
      {"sit.dat", {"Fe", "Si", "Sr", "U"}, 80, true, true, false, 100}};
  // In a layer PHREEQC counts this one's polysulfides by their formulas, and elsewhere as one atom
  shelves[2].sorbents = shelves[2].layers = false;
  for (Shelf & shelf : shelves)
  {
    _settings.chemistry.database = shelf.database;
    shelf.stock(Chemistry(with(shelf.everything())).system(0));
  }

  const bool thorough = std::getenv("POET_VERIFY");
  const long wanted = thorough ? 100000 : 150;
  Tally tally;
  // --gtest_random_seed=N starts at a seed that has failed
  for (std::uint64_t seed = GTEST_FLAG_GET(random_seed); tally.draws < wanted; ++seed)
  {
    const Shelf & shelf = shelves[seed % shelves.size()];
    draw(shelf, seed, thorough ? shelf.states : 30, tally);
  }
  std::cout << tally.draws << " draws: " << tally.declined << " declined, " << tally.unresolved
            << " beyond what PHREEQC resolves\n";
  EXPECT_LE(tally.declined, tally.draws / 100);
}
} // namespace poet::test
