#pragma once

#include "reactor/equations/ChemicalSystem.h"
#include "reactor/phreeqc/Chemistry.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <sstream>

namespace poet::test
{
/// Draws that are the same with every standard library
class Dice
{
public:
  explicit Dice(std::uint64_t seed) : _engine(seed) {}
  double between(double low, double high)
  {
    return low + (high - low) * static_cast<double>(_engine() >> 11) * 0x1p-53;
  }
  double decades(double low, double high) { return std::pow(10, between(low, high)); }
  bool chance(double part) { return between(0, 1) < part; }
  template <typename T>
  const T & oneOf(const std::vector<T> & choices)
  {
    return choices[_engine() % choices.size()];
  }

private:
  std::mt19937_64 _engine;
};

/// What can be drawn from one database
struct Shelf
{
  std::string database;
  std::vector<std::string> traces;
  int states = 0; ///< drawn for one model, by what they cost PHREEQC
  bool redox = true, brine = false, sorbents = true;
  double hottest = 200;
  bool layers = true;
  /// Phases, each with its elements
  std::vector<std::pair<std::string, std::set<std::string>>> phases{};

  static const std::vector<std::string> & majors()
  {
    static const std::vector<std::string> elements{"Na", "K", "Ca", "Mg", "Cl", "S", "C"};
    return elements;
  }
  /// A file in which SOLUTION 1 has every element
  std::string everything() const
  {
    std::string text = "SOLUTION 1\n";
    for (const auto * list : {&majors(), &traces})
      for (const std::string & element : *list)
        text += " " + (element == "S" ? "S(6)" : element == "C" ? "C(4)" : element) + " 1e-3\n";
    return text;
  }
  void stock(const ChemicalSystem & system)
  {
    for (const auto & [key, phase] : system.catalogue)
    {
      phases.emplace_back(phase.name, std::set<std::string>());
      for (const Term & term : phase.reaction)
        if (term.index >= ChemicalSystem::first_element)
          phases.back().second.insert(system.elements[term.index - ChemicalSystem::first_element]);
    }
  }
};

/// A PHREEQC file with several waters, and reactants of each kind by chance
class RandomModel
{
public:
  static constexpr int waters = 12;

  RandomModel(const Shelf & shelf, Dice & dice)
    : _shelf(shelf), _dice(dice), _elements(Shelf::majors().begin(), Shelf::majors().end())
  {
    for (const std::string & trace : shelf.traces)
      if (dice.chance(0.35))
        _elements.insert(trace);
    for (const auto & [name, needs] : shelf.phases)
      if (!needs.empty() &&
          std::includes(_elements.begin(), _elements.end(), needs.begin(), needs.end()))
        (name.find("(g)") == std::string::npos ? _minerals : _gases).push_back(name);
    _text.precision(12);
    const double pressure = dice.chance(0.2) ? dice.between(1, 300) : 1;
    for (int number = 1; number <= waters; ++number)
      addWater(number, pressure);
    _text << "END\n";
    reactants.solution = 1;
    slow = shelf.brine;
    if (dice.chance(0.8))
      addPhases();
    if (shelf.sorbents && dice.chance(0.35))
    {
      _text << "EXCHANGE 1\n X " << dice.decades(-4, -0.5) << "\n -equilibrate 1\n";
      if (dice.chance(0.5))
        _text << " -pitzer_exchange_gammas false\n";
      reactants.exchange = 1;
    }
    if (dice.chance(0.45))
      addSurface();
    if (dice.chance(0.2))
      addGas();
    if (dice.chance(0.25))
      addSolidSolution();
    _text << "USE solution none\nEND\n";
  }

  std::string text() const { return _text.str(); }
  Reactants reactants;
  bool slow = false; ///< PHREEQC differentiates it numerically, or iterates on a layer

private:
  void addWater(int number, double pressure)
  {
    // The first is mild, for the sorbents start in equilibrium with it
    const double ph = number == 1 ? _dice.between(5, 9) : _dice.between(1, 13);
    const double redox =
        _shelf.redox ? _dice.between(0, 4) : 0; // oxic, suboxic, sulfidic, methanic
    _text << "SOLUTION " << number << "\n units mol/kgw\n pressure " << pressure << "\n pH " << ph
          << "\n";
    if (_shelf.redox)
      _text << " pe " << (redox < 1 ? 19 : redox < 2 ? 9 : redox < 3 ? 3.5 : 2.5) - ph << "\n";
    const double salt =
        _shelf.brine && _dice.chance(0.6) ? _dice.between(0.1, 6.1) : _dice.decades(-4, -0.5);
    const double acid = std::pow(10, -ph), base = std::pow(10, ph - 14);
    _text << " Na " << salt + base << "\n Cl " << salt + acid << "\n";
    for (const std::string & element : _elements)
    {
      const bool major = std::count(Shelf::majors().begin(), Shelf::majors().end(), element) > 0;
      if (element == "Na" || element == "Cl" || (number > 1 && _dice.chance(0.15)))
        continue;
      const double amount =
          major ? _dice.decades(-5, _shelf.brine ? -1 : -2) : _dice.decades(-10, -3.5);
      _text << " "
            << (element == "S"   ? "S(6)"
                : element == "C" ? "C(4)"
                                 : element)
            << " " << amount << "\n";
    }
    if (_shelf.redox && (redox < 1 || redox >= 2))
      _text << (redox < 1   ? " O(0) "
                : redox < 3 ? " S(-2) "
                            : " C(-4) ")
            << _dice.decades(-6, -3.3) << "\n";
  }

  std::set<std::string> some(const std::vector<std::string> & names, double most)
  {
    std::set<std::string> chosen;
    for (int left = 1 + static_cast<int>(_dice.between(0, most)); left > 0 && !names.empty();
         --left)
      if (const std::string & name = _dice.oneOf(names); _used.insert(name).second)
        chosen.insert(name);
    return chosen;
  }

  void addPhases()
  {
    _text << "EQUILIBRIUM_PHASES 1\n";
    for (const std::string & name : some(_minerals, 8))
    {
      _text << " " << name << " " << (_dice.chance(0.2) ? _dice.between(-1, 1) : 0) << " "
            << (_dice.chance(0.4) ? 0 : _dice.decades(-7, -1.5));
      _text << (_dice.chance(0.85)  ? "\n"
                : _dice.chance(0.5) ? " dissolve_only\n"
                                    : " precipitate_only\n");
    }
    if (_dice.chance(0.3) && _used.insert("CO2(g)").second)
      _text << " CO2(g) " << _dice.between(-3.5, 1.5) << " 10\n";
    reactants.equilibrium_phases = 1;
  }

  void addSurface()
  {
    const double sites = _dice.decades(-5, -2), model = _dice.between(0, 6);
    const bool planes = model >= 4;
    _text << "SURFACE_MASTER_SPECIES\n Ox_a Ox_aOH\nSURFACE_SPECIES\n Ox_aOH = Ox_aOH\n";
    const auto reaction = [&](const char * equation, double log_k, const char * shifts)
    {
      _text << " " << equation << "\n log_k " << log_k + _dice.between(-1, 1) << "\n"
            << (planes ? std::string(" -cd_music ") + shifts + "\n" : "");
    };
    reaction("Ox_aOH + H+ = Ox_aOH2+", 7, "1 0 0");
    reaction("Ox_aOH = Ox_aO- + H+", -9, "-1 0 0");
    reaction("Ox_aOH + Ca+2 = Ox_aOCa+ + H+", -5, "-0.7 1.7 0");
    reaction("Ox_aOH + Na+ = Ox_aONa + H+", -9.5, "-1 0 1");
    reaction("2Ox_aOH + SO4-2 + 2H+ = (Ox_aO)2SO2 + 2H2O", 14, "0.8 -0.8 0");
    const bool iron = _shelf.sorbents && !planes && _dice.chance(0.6);
    _text << "SURFACE 1\n -equilibrate 1\n " << (iron ? "Hfo_w " : "Ox_a ") << sites << " 600 "
          << sites * 450 << "\n";
    if (iron)
      _text << " Hfo_s " << sites / 40 << "\n";
    if (planes)
      _text << " -capacitances " << _dice.between(0.8, 2) << " " << _dice.between(0.7, 5)
            << "\n -cd_music\n";
    if (model < 0.7)
      _text << " -no_edl\n";
    else if (model > 3 && model < 4)
      _text << " -ccm " << _dice.between(0.5, 3) << "\n";
    else if (_shelf.layers && ((model > 2 && model < 3) || model > 5.5))
      _text << " -donnan " << _dice.decades(-9.3, -8.3) << "\n";
    slow |= planes || (model > 2 && model < 3);
    reactants.surface = 1;
  }

  void addGas()
  {
    const bool volume = _dice.chance(0.5);
    const double pressure = _dice.chance(0.5) ? _dice.between(1, 296) : _dice.between(1, 10);
    _text << "GAS_PHASE 1\n"
          << (volume ? " -fixed_volume" : " -fixed_pressure") << "\n -temperature 60\n -pressure "
          << pressure << "\n -volume " << _dice.decades(-2, -0.5) << "\n";
    std::vector<std::string> choices{"H2O(g)"};
    std::copy_if(_gases.begin(),
                 _gases.end(),
                 std::back_inserter(choices),
                 [](const std::string & name) {
                   return name == "CO2(g)" || name == "CH4(g)" || name == "H2S(g)" ||
                          name == "N2(g)";
                 });
    std::set<std::string> gases = some(choices, 3);
    if (_used.insert("CO2(g)").second)
      gases.insert("CO2(g)");
    for (const std::string & name : gases)
      _text << " " << name << " " << (name == "CO2(g)" ? pressure : 0) << "\n";
    slow |= volume;
    if (!gases.empty())
      reactants.gas_phase = 1;
  }

  void addSolidSolution()
  {
    const std::set<std::string> members = some(_minerals, 3.5);
    if (members.size() < 2)
      return;
    _text << "SOLID_SOLUTIONS 1\n Mixed\n";
    for (const std::string & name : members)
      _text << " -comp " << name << " " << (_dice.chance(0.4) ? 0 : _dice.decades(-7, -2)) << "\n";
    if (members.size() == 2 && _dice.chance(0.7))
      _text << " -Gugg_nondim " << _dice.between(-2, 3.5) << " " << _dice.between(-0.5, 0.5)
            << "\n";
    reactants.solid_solutions = 1;
  }

  const Shelf & _shelf;
  Dice & _dice;
  std::set<std::string> _elements, _used;
  std::vector<std::string> _minerals, _gases;
  std::ostringstream _text;
};
} // namespace poet::test
