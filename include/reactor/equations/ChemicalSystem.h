#pragma once

#include "reactor/equations/ColumnSources.h"
#include "reactor/equations/IonInteraction.h"
#include "reactor/equations/PengRobinson.h"
#include "reactor/equations/PureWater.h"

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace poet
{
class DatabaseLookup;

/// One entry of a sparse vector
struct Term
{
  int index = 0;
  double coefficient = 0;
};
using Terms = std::vector<Term>;

/// Adds to the entry with that index, and drops it if it cancels
void addTerm(Terms & terms, int index, double coefficient);

/// log10 K at 1 atm: the sum of van 't Hoff's form and the analytic expression
struct LogK
{
  /// log K at 25 C, the enthalpy in kJ/mol, and the six analytic coefficients
  std::array<double, 8> coefficients{};

  /// What each coefficient is multiplied by to give ln K
  static std::array<double, 8> factors(double kelvin);
  void add(const LogK & other, double times);
};

/// ln gamma = -A weight sqrt(I) / (1 + size B sqrt(I)) + linear I, or one of its variants
struct ActivityLaw
{
  enum class Form
  {
    Plain,
    Davies,       ///< 1 in place of size B, and 0.3 A weight in place of linear
    BDot,         ///< linear times the database's B-dot
    CarbonDioxide ///< Drummond's polynomial
  };
  Form form = Form::Plain;
  double weight = 0, size = 0, linear = 0;
};

/// A solute's partial molar volume in cm3/mol, by the HKF equation with Redlich's terms
struct MolarVolume
{
  std::array<double, 4> hkf{};
  double born = 0, ion_size = 0;
  std::array<double, 4> ionic{};   ///< three coefficients, and the power of I
  std::array<double, 6> millero{}; ///< used where `hkf` is not given
  double constant = 0;             ///< of a mineral
  bool of_water = false;

  /// The volume, and its derivative by ln I
  std::array<double, 2>
  at(const PureWater & water, double celsius, double z, double strength) const;
};

/// Anything that has an activity by mass action, an amount, or both
struct Species
{
  enum class Kind
  {
    Solute,
    Water,
    Sorbed,
    InLayer, ///< a solute's share in a Donnan layer
    Member,  ///< of a gas phase or a solid solution
    Scale,   ///< a product of auxiliary unknowns, which a relation compares a sum with
    Phase,   ///< pure, at equilibrium while it is present
    Probe    ///< takes no part in equilibrium: the electron, another phase, a kinetic reactant
  };

  std::string name;
  Kind kind = Kind::Solute;
  /// ln activity = ln K + the sum over the master species. A phase's activity is IAP / K.
  Terms reaction;
  LogK log_k;
  Terms content; ///< of each conserved quantity in a mole
  /// ln moles = ln activity - ln gamma + ln_factor + the sum over the auxiliary unknowns
  Terms scaling;
  double ln_factor = 0;
  ActivityLaw law;
  Terms borrowed; ///< solutes whose ion-interaction coefficients make up its own
  MolarVolume volume;
  double charge = 0, alkalinity = 0;
  Terms holdings;                         ///< the state's variables that count it
  std::map<std::string, double> valences; ///< atoms, by names such as "Fe(2)"
  int reported = -1;
  /// Its content follows from its reaction, so that it can replace a master species
  bool balanced = false;

  bool hasAmount() const { return kind != Kind::Phase && kind != Kind::Probe; }
};

/**
 * One zone's equilibria and rates, as plain data.
 *
 * There are as many master species as conserved quantities: H2O and all oxygen; H+ and charge; e-
 * and H - 2 O; then one for each element and each kind of site. Auxiliary unknowns are logarithms
 * (of the ionic strength, the mass of water, the moles of a gas phase...) or potentials F psi / RT.
 */
struct ChemicalSystem
{
  static constexpr int water = 0, proton = 1, electron = 2, first_element = 3;
  /// The auxiliary unknowns that every system has
  static constexpr int water_activity = 0, water_mass = 1, ionic_strength = 2;

  /// The sum of coefficient times moles is zero. It is the equation of an auxiliary unknown.
  struct Relation
  {
    int unknown = 0;
    Terms species;
  };

  struct Phase
  {
    enum class Direction
    {
      Both,
      DissolveOnly,
      PrecipitateOnly
    };
    int species = 0, variable = 0;
    double target =
        0; ///< ln of its activity at equilibrium, or of its pressure if it is a real gas
    std::optional<PengRobinson> gas;
    Direction direction = Direction::Both;
    bool forced = false;     ///< must reach its target
    bool substitute = false; ///< another formula dissolves in its place
  };

  struct Site
  {
    std::string name;
    int conserved = 0, variable = 0;
    int unknown = 0;               ///< ln of its moles; given, unless it is tied
    int phase = -1, reactant = -1; ///< to which it is tied
    double per_mole = 0;           ///< of that
    bool tied() const { return phase >= 0 || reactant >= 0; }
  };

  /// The electric charge on one surface
  struct Surface
  {
    enum class Model
    {
      DiffuseLayer,
      ConstantCapacitance,
      ThreePlanes ///< CD-MUSIC
    };
    Model model = Model::DiffuseLayer;
    int potential = 0;            ///< the unknown of the first plane; those of the others follow
    std::array<Terms, 3> charges; ///< on each plane, by species
    std::array<double, 2> capacitance{}; ///< F/m2
    double specific_area = 0;            ///< m2 for each unit of `grams`
    int grams = 0;                       ///< a variable
    int site = 0;                        ///< the first of its sites
    /// Of a Donnan layer, the unknowns for its potential and its mass of water, and its solutes
    int layer_potential = -1, layer_water = -1;
    std::vector<int> layer;
  };

  struct DonnanLayers
  {
    double thickness = 0;     ///< m
    double debye_lengths = 0; ///< takes the place of the thickness
    double limit = 0;         ///< the most of the water that they then hold
    bool only_counter_ions = false;
  };

  /// A gas phase or a solid solution
  struct Mixture
  {
    std::string name; ///< of a solid solution
    std::vector<int> members;
    int unknown = 0;                ///< ln of its moles, or of V / RT at a fixed volume
    std::optional<double> pressure; ///< atm, of a gas phase that has a fixed one
    int volume = -1;                ///< the variable of a gas phase that has a fixed one
    std::optional<PengRobinson> gas;
    std::array<double, 2> guggenheim{}; ///< kJ/mol
    /// A binary solid may unmix. It is listed twice: rich in its first member, and in its second.
    int branch = 0; ///< 1 and 2 for those
  };

  /**
   * PHREEQC takes the activity coefficient of NH4X from N2 where N2 is the more abundant. Between
   * N2 at a tenth of the activity of NH4+ and at all of it, the one passes smoothly into the other.
   */
  struct Rivalry
  {
    int sorbed = 0, ion = 0, rival = 0; ///< species
    double atoms = 1;                   ///< of the element in the rival
  };

  struct Reactant
  {
    std::string name;
    int species = 0, variable = 0;
  };

  /// The table of llnl.dat, by temperature in degrees Celsius
  struct BDotModel
  {
    std::vector<double> celsius, a, b, b_dot, carbon_dioxide;
    double permittivity = 0; ///< of water, at any temperature
  };

  /// The conserved quantities in a mole of each variable that takes part in equilibrium
  struct Source
  {
    int variable = 0;
    Terms content;
  };

  int conserved = 0;
  std::vector<std::string> elements;
  /// Auxiliary unknowns, of which the first `solved` have an equation and the others are given
  int auxiliaries = 0, solved = 0;
  std::vector<Species> species;
  std::vector<int>
      masters; ///< for each conserved quantity a species that has it, for a first basis
  int h2o = 0, hydrogen_ion = 0, free_electron = 0; ///< places in `species`
  std::vector<Relation> relations;
  std::vector<Phase> phases;
  std::vector<Site> sites;
  std::vector<Rivalry> rivalries;
  std::vector<Surface> surfaces;
  DonnanLayers donnan;
  std::vector<Mixture> mixtures;
  int gas_pressure = -1; ///< the unknown for ln of that in a gas phase of fixed volume
  std::vector<Source> sources;

  std::vector<Reactant> reactants;
  std::vector<BasicSource> rates; ///< one for each reactant
  BasicContext context;
  std::shared_ptr<const DatabaseLookup> database;
  ColumnSources columns;
  bool unit_time = false; ///< rates see TIME = 1, as under CVODE
  /// The database's other phases of these elements, by their names in lower case
  std::map<std::string, Species> catalogue;

  std::optional<BDotModel> b_dot;
  std::shared_ptr<const IonInteraction> interaction; ///< of the solutes, which are listed first
  double pressure = 1;                               ///< atm
  bool boils = true;                                 ///< the pressure is at least the vapour's
  double pe = 4;                                     ///< of a system without redox reactions
  double molar_mass = 0;                             ///< of water in these equations, kg/mol
};
} // namespace poet
