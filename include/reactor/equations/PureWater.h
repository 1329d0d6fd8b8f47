#pragma once

namespace poet
{
/// The density and permittivity of water, and the slopes of Debye-Hueckel's theory that follow
class PureWater
{
public:
  void setTemperature(double celsius);
  /**
   * @param pressure  atm; it is raised to the vapour pressure, unless `boils` is false
   * @param activity  of water, which lowers the vapour pressure
   */
  void setPressure(double pressure, double activity, bool boils);

  double vapourPressure() const { return _vapour_pressure; } ///< atm, of pure water

  double pressure = 1;     ///< atm
  double density = 1;      ///< kg/L
  double permittivity = 0; ///< relative
  double a = 0;            ///< ln gamma = -a z^2 sqrt(I) in the limit
  double b = 0;            ///< per angstrom
  double a_volume = 0;     ///< the limiting slope of molar volumes
  double born = 0;         ///< Born's function Q, in the units of the HKF equation

private:
  double _kelvin = 0, _saturated_density = 0, _vapour_pressure = 0;
  double _compression[4] = {};
  double _permittivity_1000 = 0, _tait_c = 0, _tait_b = 0;
  double _permittivity_at = -1; ///< the pressure for which it holds
};
} // namespace poet
