#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace poet
{
/**
 * What the numbers of a cell mean. All zones share one layout; what a zone lacks stays 0.
 *
 * The state is all that a solve reads: first the transported components (H2O, excess H, excess O,
 * charge, then the elements), then what stays in the cell. Amounts are mol per litre of pore water.
 * The reported values are results that a later solve takes at most as its first guess, such as pH.
 */
struct StateLayout
{
  /// Places of the components that every chemistry has
  static constexpr std::size_t water = 0, hydrogen = 1, oxygen = 2, charge = 3, first_element = 4;
  /// And of the reported values
  static constexpr std::size_t ph = 0, pe = 1;

  enum class Kind
  {
    Component,
    EquilibriumPhase,
    Kinetic,
    SolidSolution,
    Gas,
    Sorbed,  ///< an element or charge on an exchanger or surface, or in a diffuse layer
    Property ///< no amount of anything, such as a gas volume or a surface's grams
  };

  struct Variable
  {
    std::string name; ///< unique: "Ca", "kinetics:Calcite", "exchange:X:Na"
    Kind kind = Kind::Component;
    bool is_signed = false; ///< may be negative, as charge may
    /**
     * Moles of each component in one mole of this, with all H and O counted as excess. Summed over
     * a state, `content` gives the same before and after a solve, once H2O is taken as 2 H + O.
     */
    std::vector<double> content;
  };

  /// An element's primary master species: CO3-2 has 1 atom, 0 H, 3 O and a charge of -2
  struct MasterSpecies
  {
    double atoms = 1, hydrogen = 0, oxygen = 0, charge = 0;
  };

  struct Reported
  {
    enum class Kind
    {
      PH,
      Pe,
      Amount, ///< of an exchange or surface species; never negative
      User,   ///< a column of SELECTED_OUTPUT or USER_PUNCH
      Guess   ///< a part of the first guess for the cell's next solve
    };
    std::string name;
    Kind kind = Kind::User;

    /// Whether it only serves the solver, and is no field
    bool isHint() const { return kind == Kind::Guess; }
  };

  /// An output field: the sum of `variables`, or else one reported value
  struct Field
  {
    std::string name, units;
    std::vector<std::size_t> variables;
    int reported = -1;
  };

  std::size_t components = 0;
  std::vector<Variable> variables;
  std::vector<MasterSpecies> masters; ///< one for each component; unused below first_element
  std::vector<Reported> reported;
  std::size_t guesses = 0; ///< the last of the reported values
  std::vector<Field> fields;

  std::size_t width() const { return variables.size(); }
  std::size_t firstGuess() const { return reported.size() - guesses; }
};
} // namespace poet
