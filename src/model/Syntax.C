// To add a parameter, give its struct in Settings.h a member, whose initial value is the default,
// and declare it here. Checks that span parameters belong to the class that uses them.

#include "model/Syntax.h"

namespace poet
{
namespace
{
using Meaning = Parameter::Meaning;

void
declare(Parameters & p, ChemistrySettings & s)
{
  p.add("database", s.database, "A PHREEQC database, or the name of one that comes with PhreeqcRM")
      .names(Meaning::Database)
      .required();
  p.add("input", s.input, "The PHREEQC file that defines the numbered solutions and reactants")
      .names(Meaning::File)
      .required();
  p.add("batch_size", s.batch_size, "Cells in a work package; 0 chooses from measured costs");
  p.add("cell_solution",
        s.cell_solution,
        "Take PHREEQC's amounts and rates as those of a cell with the volume of this SOLUTION, and "
        "scale no solution to one litre")
      .atLeast(0);
  p.add(
      "equilibrate_at_start", s.equilibrate_at_start, "Whether cells react before the first step");
  p.choose("output_units",
           s.output_units,
           {"mol_per_litre_of_pores", "mol_per_litre", "mol_per_kgw", "mg_per_litre"},
           "Of the dissolved totals; all but the first count the water that a cell really holds");
}

/// What zones and [Transport] have in common
template <typename T>
void
declareDispersion(Parameters & p, T & s, const std::string & note)
{
  p.add("diffusion", s.diffusion, "Diffusion coefficient in the pore water" + note)
      .unit("m^2/s")
      .atLeast(0);
  p.add("longitudinal_dispersivity",
        s.longitudinal_dispersivity,
        "Dispersivity along the flow" + note)
      .unit("m")
      .atLeast(0);
  p.add("transverse_dispersivity", s.transverse_dispersivity, "Dispersivity across the flow" + note)
      .unit("m")
      .atLeast(0);
  p.add("vertical_transverse_dispersivity",
        s.vertical_transverse_dispersivity,
        "Dispersivity across the flow along z" +
            (note.empty() ? "; if not given, 'transverse_dispersivity'" : note))
      .unit("m")
      .atLeast(0);
  p.add("porosity_exponent",
        s.porosity_exponent,
        "Tortuosity: diffusion is multiplied by the porosity to this power" + note)
      .atLeast(0)
      .atMost(10);
}

/// What zones and [Heat] have in common
void
declare(Parameters & p, ThermalProperties & s, bool of_zone)
{
  const auto add = [&](const std::string & name, auto & member, const std::string & help) -> auto &
  {
    return p.add(name, member, help + (of_zone ? ", in place of that in [Heat]" : ""));
  };
  const auto require = [&](Parameter & added)
  {
    if (!of_zone)
      added.requiredIf("model", "transport");
  };
  require(add("solid_heat_capacity", s.solid_heat_capacity, "Heat capacity of the grains")
              .unit("J/(m^3 K)")
              .atLeast(0));
  require(add("thermal_conductivity", s.conductivity, "Conductivity of the rock with its water")
              .unit("W/(m K)")
              .atLeast(0));
  add("thermal_dispersivities",
      s.dispersivities,
      std::string("Longitudinal, transverse and vertical dispersivity of heat") +
          (of_zone ? "" : "; if not given, those of the solutes"))
      .unit("m")
      .atLeast(0);
}

/// What zones and stagnant domains have in common
void
declare(Parameters & p, Reactants & r, ZoneSettings::Amounts & amounts)
{
  p.add("solution", r.solution, "Number of the SOLUTION in the pores at the start")
      .atLeast(0)
      .required();
  p.add("equilibrium_phases", r.equilibrium_phases, "Number of the EQUILIBRIUM_PHASES").atLeast(0);
  p.add("exchange", r.exchange, "Number of the EXCHANGE").atLeast(0);
  p.add("surface", r.surface, "Number of the SURFACE").atLeast(0);
  p.add("gas_phase", r.gas_phase, "Number of the GAS_PHASE").atLeast(0);
  p.add("solid_solutions", r.solid_solutions, "Number of the SOLID_SOLUTIONS").atLeast(0);
  p.add("kinetics", r.kinetics, "Number of the KINETICS").atLeast(0);
  p.choose("amounts",
           amounts,
           {"per_litre_of_water", "per_litre_of_rock"},
           "Whether the reactants' amounts are for a litre of pore water or of bulk volume");
}

void
declare(Parameters & p, ZoneSettings & s)
{
  p.add("block", s.blocks, "The mesh blocks of this zone, by name or number; all if not given")
      .names(Meaning::Blocks);
  p.add("porosity", s.porosity, "Pore volume over bulk volume; 0 makes the zone inactive")
      .atLeast(0)
      .atMost(1)
      .requiredUnless("porosity_field");
  p.add("permeability",
        s.permeability,
        "Permeability, for Darcy flow; below 1, times its anisotropy")
      .unit("m^2")
      .atLeast(0);
  p.add("anisotropy", s.anisotropy, "Factors on the permeability along x, y and z").atLeast(0);
  p.add("porosity_field",
        s.porosity_field,
        "Name of the porosity for each cell, in place of 'porosity'");
  p.add("permeability_field",
        s.permeability_field,
        "Name of the permeability for each cell, or one for each axis, in place of 'permeability'");
  p.add("solution_field",
        s.solution_field,
        "Name of the number of the SOLUTION in each cell at the start, in place of 'solution'");
  p.add("temperature_field",
        s.temperature_field,
        "Name of each cell's temperature at the start, in degrees Celsius, in place of its "
        "solution's");
  p.add("reactants",
        s.field_reactants,
        "Minerals and sites of the zone that have an amount for each cell");
  p.add("amount_fields",
        s.amount_fields,
        "Name of the amount for each cell, in mol/L, of each of 'reactants'");
  p.add("diffusion_field",
        s.diffusion_field,
        "Name of the diffusion coefficient for each cell, in place of 'diffusion'");
  p.add("dispersivity_fields",
        s.dispersivity_fields,
        "Names of each cell's longitudinal and transverse dispersivity, and perhaps the vertical "
        "transverse one; or of five, as MODFLOW's ALH, ATH1, ATH2, ALV and ATV");
  p.add("field_file",
        s.field_file,
        "The HDF5 or CSV file of these fields; if not given, the mesh file")
      .names(Meaning::File);
  p.add("budget", s.has_budget, "Whether the report and the CSV file hold a budget of this zone");
  p.add("is_active", s.active, "If false, the zone holds no water, and nothing passes through it");
  declareDispersion(p, s, ", in place of that in [Transport]");
  declare(p, s.thermal, true);
  p.add("solid_heat_capacity_field",
        s.solid_heat_capacity_field,
        "Name of that heat capacity for each cell");
  p.add("thermal_conductivity_field",
        s.thermal_conductivity_field,
        "Name of that conductivity for each cell");
  p.add("thermal_dispersivity_fields",
        s.thermal_dispersivity_fields,
        "Names of the dispersivities of heat for each cell, as 'dispersivity_fields'");
  declare(p, s.reactants, s.amounts);
}

void
declare(Parameters & p, StagnantSettings & s)
{
  p.add("zones", s.zones, "The zones whose cells have this domain; all if not given");
  p.add("porosity", s.porosity, "Volume of the stagnant water over the bulk volume")
      .above(0)
      .atMost(1)
      .requiredUnless("porosity_field");
  p.add("exchange_rate", s.exchange_rate, "Water exchanged in a second, over the bulk volume")
      .unit("1/s")
      .atLeast(0)
      .requiredUnless("exchange_rate_field");
  p.add("exchanges_with",
        s.exchanges_with,
        "An earlier stagnant domain to exchange with, in place of the mobile water");
  p.add("porosity_field",
        s.porosity_field,
        "Name of the porosity for each cell, in place of 'porosity'");
  p.add("exchange_rate_field",
        s.exchange_rate_field,
        "Name of the exchange rate for each cell, in place of 'exchange_rate'");
  p.add("field_file",
        s.field_file,
        "The HDF5 or CSV file of these fields; if not given, the mesh file")
      .names(Meaning::File);
  declare(p, s.reactants, s.amounts);
}

void
declare(Parameters & p, HeatSettings & s)
{
  p.choose("model",
           s.model,
           {"none", "isothermal", "transport"},
           "Whether heat moves. If not, each cell keeps its temperature, and 'none' refuses an "
           "inflow that differs from it by more than 1 K");
  p.add("water_heat_capacity", s.water_heat_capacity, "Heat capacity of the water")
      .unit("J/(m^3 K)")
      .atLeast(1e5);
  declare(p, s.thermal, false);
}

void
declare(Parameters & p, FlowSettings & s)
{
  p.choose(
      "model", s.model, {"none", "uniform", "darcy", "snapshots", "moose"}, "How the water moves");
  p.add("darcy_velocity", s.darcy_velocity, "Volume flux of uniform flow")
      .unit("m/s")
      .requiredIf("model", "uniform");
  p.add("viscosity", s.viscosity, "Dynamic viscosity, for Darcy flow").unit("Pa s").above(0);
  p.add("gravity", s.gravity, "Acceleration of gravity, for Darcy flow").unit("m/s^2");
  p.add("density", s.density, "Density of the water, for gravity").unit("kg/m^3").above(0);
  p.add("file", s.file, "An HDF5 file of flow snapshots")
      .names(Meaning::File)
      .requiredIf("model", "snapshots");
  p.add("imbalance_tolerance",
        s.imbalance_tolerance,
        "The part of a cell's flow by which a snapshot may fail to conserve water")
      .above(0)
      .atMost(1);
  p.add("water_table",
        s.water_table,
        "The snapshots' saturation is the part of each cell below a water table; only that reacts");
  p.add("save", s.save, "A file to which to write the flow, as snapshots").names(Meaning::File);
}

/// What boundaries, wells and recharge have in common
void
declare(Parameters & p, Schedule & s)
{
  p.add("times", s.times, "When each value of the other parameters begins to hold").unit("s");
  p.add("repeat_every", s.repeat_every, "Length of the cycle after which 'times' begin again")
      .unit("s")
      .above(0);
  p.add("solution", s.solution, "Number of the SOLUTION that flows in").atLeast(0);
  p.add("temperature", s.temperature, "Temperature of what flows in, in place of its own")
      .unit("degrees Celsius")
      .atLeast(-50)
      .atMost(350);
}

void
declare(Parameters & p, BoundarySettings & s)
{
  p.add("boundary", s.sides, "Side sets of the mesh").names(Meaning::Sides).required();
  p.add("bottom_left", s.bottom_left, "Lower corner of a box; only faces centred in it count")
      .unit("m");
  p.add("top_right", s.top_right, "Upper corner of that box").unit("m");
  declare(p, s.schedule);
  p.add("pressure", s.schedule.pressure, "The pressure that is held").unit("Pa");
  p.add("hydrostatic", s.hydrostatic, "The pressure is that at the origin, and grows with depth");
  p.add("flux", s.schedule.flux, "Darcy flux into the domain").unit("m/s");
  p.add("rate", s.schedule.rate, "Inflow through the whole boundary, shared by area").unit("m^3/s");
  p.add("fixed", s.fixed, "The solution is held at the boundary, so that solutes diffuse across");
  p.add("fixed_temperature",
        s.fixed_temperature,
        "The temperature is held at the boundary, so that heat is conducted across; if not given, "
        "as 'fixed'");
}

void
declare(Parameters & p, WellSettings & s)
{
  p.add("point", s.point, "A point in the well's cell").unit("m").required();
  p.add("end_point", s.end_point, "End of a straight screen that starts at 'point'").unit("m");
  declare(p, s.schedule);
  p.add("pressure", s.schedule.pressure, "The pressure that is held in the cell of 'point'")
      .unit("Pa");
  p.add("rate", s.schedule.rate, "Injection rate, negative to pump").unit("m^3/s");
  p.add("reinjects", s.reinjects, "The wells whose pumped water this one injects");
}

void
declare(Parameters & p, RechargeSettings & s)
{
  p.add("block", s.blocks, "The mesh blocks that receive it, by name or number; all if not given")
      .names(Meaning::Blocks);
  declare(p, s.schedule);
  p.add("flux", s.schedule.flux, "Water for each area of the mesh, negative to take it out")
      .unit("m/s")
      .required();
  p.add("evaporates", s.evaporates, "Water that leaves is pure, and its solutes stay behind");
}

void
declare(Parameters & p, SourceSettings & s)
{
  p.choose("type",
           s.type,
           {"water", "evaporation", "storage", "loading", "fixed"},
           "Water with its solutes; outflow of pure water; the cell's own water; the solution's "
           "solutes without its water; or cells that hold the solution");
  declare(p, s.schedule);
  p.add("point", s.point, "A point in the cell that is loaded or fixed").unit("m");
  p.add("block", s.blocks, "The mesh blocks that are loaded or fixed, by name or number")
      .names(Meaning::Blocks);
  p.add("rate",
        s.schedule.rate,
        "The loading at 'point' or in 'block', as a flow of the solution; shared by volume")
      .unit("m^3/s")
      .atLeast(0);
  p.add("package", s.package, "A name under which the report's budget sums several sources");
}

void
declare(Parameters & p, TransportSettings & s)
{
  p.add("cfl", s.cfl, "Largest Courant number of an advection substep").above(0).atMost(1);
  p.choose("scheme", s.scheme, {"upwind", "tvd"}, "The advection scheme");
  p.choose("substeps",
           s.substeps,
           {"global", "local"},
           "Whether all cells take the substeps of the fastest, or each about as many as it needs");
  declareDispersion(p, s, "");
  p.choose("diffusion_model",
           s.diffusion_model,
           {"common", "by_species"},
           "Whether all solutes diffuse alike, or each species by the database's -dw, with no net "
           "current; 'diffusion' is then for species without one");
  p.add("cross_dispersion",
        s.cross_dispersion,
        "If false, dispersion has two-point fluxes alone, as with MODFLOW's XT3D_OFF");
  p.choose("halo_exchange",
           s.halo_exchange,
           {"timed", "point_to_point", "collective"},
           "How neighbouring ranks exchange cells; 'timed' tries both ways at the start");
}

void
declare(Parameters & p, CouplingSettings & s)
{
  p.choose("splitting",
           s.splitting,
           {"first_order", "second_order", "phreeqc"},
           "Whether cells react after transport, for half a step before it and half after, or as "
           "in PHREEQC's TRANSPORT");
  p.add("max_mixings",
        s.max_mixings,
        "The most parts into which a long step's dispersion is cut, each with a reaction; "
        "0 means 1000")
      .atMost(1e9);
  p.add("tolerance", s.tolerance, "Shorten steps so that the splitting error of each is below this")
      .above(0)
      .atMost(1);
}

void
declare(Parameters & p, FeedbackSettings & s)
{
  p.add("minerals", s.minerals, "The solids whose volumes change the porosity");
  p.add("molar_volumes", s.molar_volumes, "The molar volume of each of these minerals")
      .unit("m^3/mol")
      .above(0)
      .atMost(0.1);
  p.choose("permeability_law",
           s.permeability_law,
           {"kozeny_carman", "power"},
           "How the permeability follows the porosity");
  p.add("exponent", s.exponent, "Exponent of the power law; 0 leaves the permeability as it is")
      .atLeast(0)
      .requiredIf("permeability_law", "power");
  p.add("minimum_porosity", s.minimum_porosity, "The porosity that a clogged cell keeps")
      .atLeast(1e-6)
      .atMost(1);
}

void
declare(Parameters & p, CacheSettings & s)
{
  p.choose("mode",
           s.mode,
           {"tolerance", "equations", "digits", "off"},
           "Reuse results within a tolerance, solve the equations for every cell, reuse results of "
           "rounded states, or give every cell to PHREEQC");
  p.add("tolerance", s.tolerance, "Error accepted against mode = off; 0 reuses exact matches only")
      .atLeast(0)
      .atMost(1);
  p.add("digits", s.digits, "Significant digits that mode = digits keeps").atLeast(1).atMost(17);
  p.add("logarithm", s.logarithm, "Whether mode = digits rounds the logarithm or the raw value");
  p.add("digit_variables", s.digit_variables, "Variables that keep digits of their own");
  p.add("variable_digits", s.variable_digits, "The digits of each of digit_variables")
      .atLeast(1)
      .atMost(17);
  p.add("memory_per_rank", s.memory_per_rank, "Memory for each rank's part of the cache")
      .unit("MB")
      .above(0);
  p.choose("locking", s.locking, {"none", "bucket", "window"}, "What the hash table locks");
  p.add("load", s.load, "A cache file to start from").names(Meaning::File);
  p.add("skip_other_chemistry",
        s.skip_other_chemistry,
        "Take from 'load' only the zones whose chemistry is the same, and refuse no file for it");
  p.add("save", s.save, "A cache file to write at the end").names(Meaning::File);
}

void
declare(Parameters & p, SnapshotSettings & s)
{
  p.add("interval", s.interval, "Steps between snapshots; 0 writes the first and the last alone");
  p.add("fields", s.fields, "The fields to write; all if not given");
  p.add("compression", s.compression, "Level of lossless compression; 0 for none").atMost(9);
  p.add("staging_directory",
        s.staging_directory,
        "Fast storage, seen by all ranks, from which files drain to their final place")
      .names(Meaning::File);
  p.add("staging_capacity", s.staging_capacity, "The most to hold on the stage; 0 for no limit")
      .unit("MB")
      .atLeast(0);
}

void
declare(Parameters & p, CheckpointSettings & s)
{
  p.add("start_from",
        s.start_from,
        "A checkpoint, or a run's output base, whose cells to start with")
      .names(Meaning::File);
  p.add("wall_time_limit", s.wall_time_limit, "Checkpoint and stop before this; 0 for no limit")
      .unit("s")
      .atLeast(0);
}

void
declare(Parameters & p, ObservationSettings & s)
{
  p.add("point", s.point, "A point in the cell to observe").unit("m");
  p.add("cell",
        s.cell,
        "In place of 'point' on a MODFLOW grid: layer, row and column, layer and cell, or node")
      .atLeast(1);
  p.add("block", s.block, "The package of the stream reach, lake or well that 'cell' numbers");
  p.add("source",
        s.source,
        "A well, source or boundary whose outflow is mixed and observed; with 'cell', which may "
        "lack the layer, only there");
  p.add("fields",
        s.fields,
        "Each gives a column NAME_FIELD in the CSV file; by default the dissolved totals and pH");
}

enum Presence
{
  Optional,
  Required
};

template <typename T>
BlockSyntax
block(const std::string & name, T Settings::*member, Presence presence, const std::string & help)
{
  const auto bind = [member](Settings & settings, const std::string &)
  {
    Parameters parameters;
    declare(parameters, settings.*member);
    return parameters;
  };
  return {name, help, false, presence == Required, bind};
}

template <typename T>
BlockSyntax
block(const std::string & name,
      std::vector<T> Settings::*member,
      Presence presence,
      const std::string & help)
{
  BlockSyntax repeated{name, help, true, presence == Required, nullptr};
  repeated.bind = [member, path = repeated.path()](Settings & settings, const std::string & item)
  {
    T & added = (settings.*member).emplace_back();
    added.name = item;
    added.path = path + "/" + item;
    Parameters parameters;
    declare(parameters, added);
    return parameters;
  };
  return repeated;
}
} // namespace

const std::vector<BlockSyntax> &
syntax()
{
  static const std::vector<BlockSyntax> blocks = {
      block("Chemistry", &Settings::chemistry, Required, "The PHREEQC model"),
      block("Zones", &Settings::zones, Required, "The medium. Every cell lies in exactly one zone"),
      block("Flow", &Settings::flow, Optional, "The flow of water"),
      block("Boundaries",
            &Settings::boundaries,
            Optional,
            "Where water enters and leaves. Sides not named are closed to Darcy flow"),
      block("Wells", &Settings::wells, Optional, "Wells, each with a rate or a pressure"),
      block("Recharge",
            &Settings::recharge,
            Optional,
            "Water that enters a 1D or 2D mesh from above"),
      block("Sources",
            &Settings::sources,
            Optional,
            "The sources of flow snapshots, by their names; mass loading; fixed cells"),
      block("Transport", &Settings::transport, Optional, "How solutes move"),
      block("Heat", &Settings::heat, Optional, "How heat moves"),
      block("Stagnant",
            &Settings::stagnant,
            Optional,
            "Domains of water that does not flow, and exchanges solutes with the mobile water"),
      block("Coupling", &Settings::coupling, Optional, "How transport and chemistry alternate"),
      block("Feedback", &Settings::feedback, Optional, "Minerals change porosity and permeability"),
      block("Cache", &Settings::cache, Optional, "The reuse of PHREEQC's results"),
      block("Snapshots", &Settings::snapshots, Optional, "Fields written as HDF5 and XDMF"),
      block(
          "Checkpoints", &Settings::checkpoints, Optional, "Starting from a run, and stopping one"),
      block("Observations",
            &Settings::observations,
            Optional,
            "Fields over time in a cell or a well"),
  };
  return blocks;
}

std::string
BlockSyntax::path(const std::string & item) const
{
  return "ReactiveTransport/" + name + (item.empty() ? "" : "/" + item);
}

Parameters
BlockSyntax::parameters() const
{
  Settings scratch;
  return bind(scratch, "");
}

std::vector<Error>
BlockSyntax::fill(Settings & settings,
                  const std::string & item,
                  const Parameters::Source & given) const
{
  return bind(settings, item).fill(path(item), given);
}
} // namespace poet
