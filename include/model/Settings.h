#pragma once

#include "reactor/ReactorSettings.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

// The [ReactiveTransport] block as plain values in SI units. Each struct's `path` is its block in
// the input, for Error. File names are ready to open: the host has resolved them.
namespace poet
{
using Point = std::array<double, 3>;

/// What [Heat] says of the rock, and a zone may say in its place
struct ThermalProperties
{
  std::optional<double> solid_heat_capacity; ///< J/(m3 K), of the grains
  std::optional<double> conductivity;        ///< W/(m K), of the rock with its water
  std::optional<Point> dispersivities;       ///< m: longitudinal, transverse and vertical
};

struct ZoneSettings
{
  /// What the reactants' amounts in the PHREEQC file refer to
  enum class Amounts
  {
    PerLitreOfWater,
    PerLitreOfRock ///< of bulk volume, pores included
  };
  std::string name, path;
  std::vector<std::string> blocks; ///< names or numbers; empty for all
  double porosity = 0;
  std::optional<double> permeability; ///< m2
  Point anisotropy{1, 1, 1};          ///< factors on the permeability along x, y and z
  /// Columns or arrays that take the place of the porosity and the permeability in each cell
  std::string porosity_field;
  std::vector<std::string> permeability_field; ///< one, or one for each axis
  std::string solution_field;                  ///< of the number of the SOLUTION in each cell
  /// Minerals and sites, and the columns or arrays of their amounts in each cell
  std::vector<std::string> field_reactants, amount_fields;
  std::string diffusion_field;
  std::vector<std::string> dispersivity_fields; ///< as MODFLOW's ALH, ATH1, ATH2, ALV and ATV
  std::string field_file;                       ///< that holds them; empty for the mesh file
  bool has_budget = false;
  bool active = true;
  /// In place of those of TransportSettings
  std::optional<double> diffusion, longitudinal_dispersivity, transverse_dispersivity;
  std::optional<double> vertical_transverse_dispersivity, porosity_exponent;
  ThermalProperties thermal;
  std::string solid_heat_capacity_field, thermal_conductivity_field;
  std::vector<std::string> thermal_dispersivity_fields; ///< as `dispersivity_fields`
  std::string temperature_field; ///< degrees Celsius at the start, in place of the solution's
  Reactants reactants;
  Amounts amounts = Amounts::PerLitreOfWater;

  /// What Chemistry multiplies the reactants by. The rest is left to each cell's own porosity.
  double reactantFactor() const
  {
    return amounts == Amounts::PerLitreOfRock && porosity > 0 ? 1 / porosity : 1;
  }
};

/// Water that does not flow, beside the mobile water of each cell of some zones
struct StagnantSettings
{
  std::string name, path;
  std::vector<std::string> zones; ///< empty for all
  double porosity = 0;            ///< its volume over the bulk volume
  double exchange_rate = 0;       ///< 1/s: water exchanged, over the bulk volume
  std::string porosity_field, exchange_rate_field, field_file; ///< as those of a zone
  std::string exchanges_with; ///< an earlier stagnant domain; empty for the mobile water
  Reactants reactants;
  ZoneSettings::Amounts amounts = ZoneSettings::Amounts::PerLitreOfWater;

  /// As that of a zone
  double reactantFactor() const
  {
    return amounts == ZoneSettings::Amounts::PerLitreOfRock && porosity > 0 ? 1 / porosity : 1;
  }
};

struct HeatSettings
{
  enum class Model
  {
    None, ///< the input says nothing of heat
    Isothermal,
    Transport
  };
  std::string path = "ReactiveTransport/Heat";
  Model model = Model::None;
  double water_heat_capacity = 4.18e6; ///< J/(m3 K)
  ThermalProperties thermal;
};

struct FlowSettings
{
  enum class Model
  {
    None,
    Uniform,
    Darcy,
    Snapshots,
    Moose ///< on the velocities that the host gives
  };
  std::string path = "ReactiveTransport/Flow";
  Model model = Model::None;
  Point darcy_velocity{};  ///< m/s
  double viscosity = 1e-3; ///< Pa s
  Point gravity{};         ///< m/s2
  double density = 1000;   ///< kg/m3

  std::string file;                  ///< of flow snapshots to read
  double imbalance_tolerance = 1e-4; ///< of a cell's water in them, relative to its flow
  std::string save;                  ///< of flow snapshots to write; empty for none
  /// The snapshots' saturation is the part of a cell below the water table, and the rest is dry
  bool water_table = false;
};

/// Each list is empty (not given), holds one value, or holds one for each of `times`
struct Schedule
{
  std::vector<double> times;    ///< s
  std::vector<int> solution;    ///< PHREEQC's number of what flows in
  std::vector<double> pressure; ///< Pa
  std::vector<double> rate;     ///< m3/s, into the domain
  std::vector<double> flux;     ///< m/s, into the domain

  std::vector<double> temperature;    ///< degrees Celsius, in place of the solution's
  std::optional<double> repeat_every; ///< s after which `times` begin again
};

struct BoundarySettings
{
  std::string name, path;
  std::vector<std::string> sides;
  std::optional<Point> bottom_left, top_right; ///< of the box that holds the faces' centroids
  Schedule schedule;
  bool fixed = false;       ///< solutes also diffuse across it
  bool hydrostatic = false; ///< the pressure is that at the origin, and grows with depth
  std::optional<bool> fixed_temperature; ///< heat is conducted across it; by default as `fixed`
};

struct WellSettings
{
  std::string name, path;
  Point point{};
  std::optional<Point> end_point; ///< of a screen that starts at `point`
  Schedule schedule;
  std::vector<std::string> reinjects; ///< the wells whose water flows in
};

struct RechargeSettings
{
  std::string name, path;
  std::vector<std::string> blocks; ///< names or numbers; empty for all
  Schedule schedule;
  bool evaporates = false; ///< water that leaves takes no solutes along
};

/// One of the sources in a file of flow snapshots, or solutes that enter given cells without water
struct SourceSettings
{
  enum class Type
  {
    Water,
    Evaporation, ///< water that leaves takes no solutes along
    Storage,     ///< water that enters is the cell's own
    Loading,     ///< the solutes of the solution enter, and none of its water
    Fixed        ///< the cells hold the solution
  };
  std::string name, path;
  Type type = Type::Water;
  std::string package; ///< with whose other sources it is summed in the budget
  std::optional<Point> point;
  std::vector<std::string> blocks; ///< names or numbers
  Schedule schedule;
};

struct TransportSettings
{
  enum class Scheme
  {
    Upwind,
    Tvd
  };
  enum class Substeps
  {
    Global,
    Local
  };
  enum class Exchange
  {
    Timed,
    PointToPoint,
    Collective
  };
  enum class Diffusion
  {
    Common,
    BySpecies
  };
  std::string path = "ReactiveTransport/Transport";
  Scheme scheme = Scheme::Upwind;
  double cfl = 1;
  Substeps substeps = Substeps::Global;
  double diffusion = 0;                                              ///< m2/s, in pore water
  double longitudinal_dispersivity = 0, transverse_dispersivity = 0; ///< m
  std::optional<double> vertical_transverse_dispersivity;            ///< m
  double porosity_exponent = 0; ///< diffusion is multiplied by the porosity to this power
  Diffusion diffusion_model = Diffusion::Common;
  Exchange halo_exchange = Exchange::Timed;
  bool cross_dispersion = true;
};

struct CouplingSettings
{
  enum class Splitting
  {
    FirstOrder,
    SecondOrder,
    Phreeqc ///< the order of work of PHREEQC's TRANSPORT
  };
  std::string path = "ReactiveTransport/Coupling";
  Splitting splitting = Splitting::FirstOrder;
  std::optional<double> tolerance; ///< of one step's splitting error
  unsigned int max_mixings = 0;    ///< in a step, each with a reaction after it; 0 chooses
};

struct FeedbackSettings
{
  enum class Law
  {
    KozenyCarman,
    Power
  };
  std::string path = "ReactiveTransport/Feedback";
  std::vector<std::string> minerals; ///< empty for no feedback
  std::vector<double> molar_volumes; ///< m3/mol
  Law permeability_law = Law::KozenyCarman;
  std::optional<double> exponent; ///< of the power law
  double minimum_porosity = 1e-4;
};

struct SnapshotSettings
{
  std::string path = "ReactiveTransport/Snapshots";
  unsigned int interval = 0;       ///< steps; 0 for the first and the last alone
  std::vector<std::string> fields; ///< empty for all
  unsigned int compression = 0;    ///< level of deflate, to 9; 0 for none
  std::string staging_directory;   ///< empty to write straight to the final place
  double staging_capacity = 0;     ///< MB; 0 for all that the file system has
};

struct CheckpointSettings
{
  std::string path = "ReactiveTransport/Checkpoints";
  std::string start_from;     ///< a checkpoint, or the BASE_cp folder of a run; empty for none
  double wall_time_limit = 0; ///< s; 0 for none
};

struct ObservationSettings
{
  std::string name, path;
  std::optional<Point> point;
  std::vector<std::string> fields;
  std::vector<int> cell = {}; ///< as MODFLOW counts: such as layer, row and column
  std::string block = {};     ///< of the stream, lake or well that `cell` numbers
  std::string source = {};    ///< whose outflow is observed
};

struct Settings
{
  ChemistrySettings chemistry;
  std::vector<ZoneSettings> zones;
  FlowSettings flow;
  std::vector<BoundarySettings> boundaries;
  std::vector<WellSettings> wells;
  std::vector<RechargeSettings> recharge;
  std::vector<SourceSettings> sources;
  TransportSettings transport;
  HeatSettings heat;
  std::vector<StagnantSettings> stagnant;
  CouplingSettings coupling;
  FeedbackSettings feedback;
  CacheSettings cache;
  SnapshotSettings snapshots;
  CheckpointSettings checkpoints;
  std::vector<ObservationSettings> observations;

  /// The part that chemistry needs
  ReactorSettings reactor() const;
};
} // namespace poet
