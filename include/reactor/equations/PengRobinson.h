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
  /// `binary` holds the n * n symmetric factors 1 - k_ij
  PengRobinson(std::vector<CriticalPoint> gases, std::vector<double> binary);

  struct Result
  {
    double pressure;     ///< atm
    double molar_volume; ///< L/mol
    bool ordinary;       ///< False where PHREEQC may depart from the plain equation
  };

  /// `moles` may have any scale; a gas with none gets its value at infinite dilution.
  /// slopes[i * n + k] = d ln_phi[i] / d ln moles[k], unless `slopes` is null.
  Result atPressure(
      double kelvin, double pressure, const double * moles, double * ln_phi, double * slopes);

  /// The pressure is infinite if the molecules do not fit into the volume.
  /// `volume` is in litres. excess[i] = ln(fugacity[i] / (moles[i] R T / volume)); slopes as above.
  Result
  atVolume(double kelvin, double volume, const double * moles, double * excess, double * slopes);

private:
  /// The pressure at a molar volume, with its derivatives by that and by the mixture's a and b
  struct Isotherm
  {
    double pressure, by_volume, by_a, by_b;
  };
  enum class Fixed
  {
    pressure,
    volume
  };

  void setTemperature(double kelvin);
  /// Applies the mixing rules. Returns the sum of the moles.
  double mix(const double * moles);
  Isotherm isotherm(double molar_volume) const;
  void fugacities(Fixed fixed, double pressure, double v, double * values, double * slopes) const;
  void ideal(double * values, double * slopes) const;

  std::vector<CriticalPoint> _gases;
  std::vector<double> _binary;
  std::vector<double> _covolume; ///< b_i, L/mol

  double _kelvin = 0, _rt = 0;
  std::vector<double> _attraction; ///< a_ij at _kelvin, atm L^2/mol^2

  std::vector<double> _fraction;
  std::vector<double> _mean_attraction; ///< sum over j of x_j a_ij
  double _a = 0, _b = 0;                ///< of the mixture
};
} // namespace poet
