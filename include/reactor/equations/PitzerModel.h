#pragma once

#include "reactor/equations/IonInteraction.h"
#include "reactor/equations/UnsymmetricMixing.h"

#include <optional>

namespace poet
{
struct PitzerParameters
{
  /// What a parameter p adds to the excess Gibbs energy, in R T for each kilogram of water
  enum class Kind
  {
    constant, ///< 2 p m_i m_j: beta0, theta and lambda
    screened, ///< 2 p g(alpha sqrt I) m_i m_j: beta1 and beta2
    charge,   ///< p m_i m_j times the sum of |z| m: C
    triple    ///< p m_i m_j m_k: psi, zeta, mu and eta
  };

  /// The scale on which Cl- has the mean activity coefficient of KCl at the same ionic strength
  struct MacInnes
  {
    int chloride;
    TemperatureSeries beta0, beta1, c_phi; ///< of KCl
    /// The water has no Cl-. It is the last of `charges`, but no species for the caller.
    bool absent = false;
  };

  std::vector<double> charges;
  std::vector<InteractionTerm<Kind>> terms;
  bool unsymmetric_mixing = true;
  std::optional<TemperatureSeries> a_phi;
  std::optional<MacInnes> mac_innes;
};

/// Pitzer's equations in the form of Harvie, Moller and Weare (1984), with the dependence on
/// pressure of Appelo (2015)
class PitzerModel : public IonInteraction
{
public:
  explicit PitzerModel(PitzerParameters parameters);

  std::unique_ptr<IonInteraction> restrictedTo(const std::vector<int> & species) const override;
  double evaluate(const Water & water, const double * molality, double * ln_gamma) override;
  void
  differentiate(const int * columns, int count, double * slopes, double * water_slopes) override;

private:
  /// Adds m_i m_j (2 constant + charge Z) to the Gibbs energy, where Z is the sum of |z| m
  struct Pair
  {
    int i, j;
    double constant = 0, charge = 0;
  };
  /// Adds 2 value f(I) m_i m_j, where f is one of _functions
  struct VaryingPair
  {
    int i, j, function;
    double value = 1;
  };
  struct Triple
  {
    int i, j, k;
    double value = 0;
  };
  struct Solute
  {
    double charge = 0, size = 0, square = 0; ///< z, |z| and z^2
    int debye_hueckel = 0;                   ///< which of _debye_hueckel it has
    double molality = 0;
    /// Sums over its partners j: of m_j B_ij, m_j dB_ij/dI, m_j C_ij and m_j m_k psi_ijk
    double b = 0, b_slope = 0, c = 0, psi = 0;
  };
  /// Where differentiate() puts what concerns a species; weight is its molality, or 0 if no column
  struct Place
  {
    double * row;
    int column;
    double weight;
  };

  void setTemperature(double kelvin);
  void setPressure(double pressure);
  void evaluateFunctions(double a_phi);
  void sumInteractions();
  void addInteractionSlopes();

  PitzerParameters _parameters;
  std::size_t _count; ///< of the caller's species
  std::vector<Pair> _pairs;
  std::vector<VaryingPair> _varying_pairs;
  std::vector<Triple> _triples;
  std::vector<int> _term_index; ///< of each of the parameters' terms, in the list for its kind
  std::vector<double> _alphas;
  UnsymmetricMixing _mixing;

  double _kelvin = 0, _pressure = 0, _a_phi = 0;
  double _kcl_beta0 = 0, _kcl_beta1 = 0, _kcl_c_phi = 0;
  std::array<double, 3> _ion_size{}; ///< Debye-Hueckel's b: in general, for |z| = 1, for |z| = 2

  // Of the last evaluate()
  std::vector<Solute> _solutes;
  std::vector<StrengthFunction> _functions; ///< g for each of _alphas, then E-theta
  std::array<StrengthFunction, 3> _debye_hueckel;
  StrengthFunction _osmotic_debye_hueckel, _ln_gamma_kcl;
  double _strength = 0, _charge_sum = 0;
  double _b_slope = 0, _c = 0; ///< sums over all pairs, of m_i m_j dB_ij/dI and of m_i m_j C_ij

  std::vector<Place> _places;
  std::vector<double> _column_terms, _chloride_row;
};
} // namespace poet
