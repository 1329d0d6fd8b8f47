#pragma once

#include "reactor/equations/ChemicalSystem.h"

namespace poet
{
/// How a value that BASIC reads follows from an equilibrium
struct BoundQuantity
{
  enum class Form
  {
    Constant,
    Activity,    ///< of the species `index`
    Coefficient, ///< its activity coefficient
    Sum,         ///< of the amounts of `species`
    Volume,      ///< of those amounts, cm3
    MolarVolume, ///< of `species`, cm3/mol
    Auxiliary,   ///< e to the power of one
    Potential,   ///< an auxiliary unknown as it is
    Variable,    ///< of the state, which no reaction changes
    Phase,
    PhaseChange,
    Reactant,
    ReactantChange,
    InitialMoles, ///< M0 of the rate `index`, as the system has it at the time
    Parameter,    ///< likewise its PARM at the place `factor`
    Celsius,
    Water,        ///< the `property` of pure water
    DebyeHueckel, ///< A for index 0, else B
    LogK,         ///< at 1 atm
    Squeeze,      ///< (P - 1 atm) / RT in mol/cm3
    GasPressure,  ///< of the mixture `index`; 0 if it is absent
    GasVolume,    ///< of a mole of that mixture, at its fixed pressure
    PureGas,      ///< the fugacity coefficient of the equilibrium phase `index`
    Unit,
    Step,
    Elapsed,
    Time,
    Combination, ///< the sum of `operands`, each times its coefficient
    Product      ///< `factor` times the `operands`, each to the power of its coefficient
  };

  Form form = Form::Constant;
  int index = 0;
  double offset = 0; ///< added to the value
  double absent = 0; ///< the value where an element is missing, or a product is not finite
  bool logarithm = false, per_kg = false;
  int needs = -1; ///< a species without which the value is `absent`
  Terms species{}, operands{};
  double factor = 1;
  double PureWater::*property = nullptr;
  poet::LogK log_k{};
  std::optional<PengRobinson> gas{};

  // Of the last evaluation
  double value = 0;
  double slope = 0;  ///< by the logarithm or the sum that it is made of
  double weight = 0; ///< in the gradient
  bool missing = false;
};
} // namespace poet
