#pragma once

namespace poet::constants
{
// The physical constants have PHREEQC's values, which its databases were fitted with
constexpr double gas_constant = 8.31470;          // J/(mol K)
constexpr double gas_constant_litre = 0.0820597;  // L atm/(mol K)
constexpr double faraday = 96493.5;               // C/mol
constexpr double vacuum_permittivity = 8.854e-12; // F/m
constexpr double avogadro = 6.02252e23;
constexpr double bar_per_atm = 1.01325;
constexpr double zero_celsius = 273.15, standard_kelvin = 298.15;
constexpr double ln10 = 2.302585092994045684;
/// The activity of water is 1 less this times the sum of the molalities
constexpr double osmotic_slope = 0.017;

/// Moles of an element, and of a site that is tied to a mineral, below which there is none
constexpr double least_element = 1e-25, least_site = 1e-23;
/// Moles that stand for none where an element or a site may come within a step
constexpr double ghost = 1e-60;
/// The logarithm of the moles of a gas phase or solid solution that is absent
constexpr double absent_mixture = -200;
/// A stoichiometric coefficient below this is what rounding left of a zero
constexpr double zero_coefficient = 1e-11;
} // namespace poet::constants
