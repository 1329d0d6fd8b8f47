#pragma once

#include <vector>

namespace poet
{
struct CriticalPoint
{
  double temperature; ///< K
  double pressure;    ///< atm
  double acentric;
};

/// Fugacities in a mixture of gases, by the equation of state of Peng and Robinson (1976)
class PengRobinson
{
public:
  /// `binary` holds the n * n factors 1 - k_ij
  PengRobinson(std::vector<CriticalPoint> gases, std::vector<double> binary);

  struct Result
  {
    double pressure;     ///< atm
    double molar_volume; ///< L/mol
    bool ordinary;       ///< False where PHREEQC's answer may differ; the values are then of no use
  };

  /// `moles` may have any scale; a gas with none gets its value at infinite dilution.
  /// slopes[i * n + k] = d ln_phi[i] / d ln moles[k], unless `slopes` is null.
  Result atPressure(
      double kelvin, double pressure, const double * moles, double * ln_phi, double * slopes);

  /// `volume` is in litres. excess[i] = ln(fugacity[i] / (moles[i] R T / volume)); slopes as above.
  Result
  atVolume(double kelvin, double volume, const double * moles, double * excess, double * slopes);

private:
  std::vector<CriticalPoint> _gases;
  std::vector<double> _binary;
};
} // namespace poet
