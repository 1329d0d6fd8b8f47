#include "standalone/Problem.h"

#include "model/Syntax.h"
#include "model/Text.h"
#include "parallel/Collective.h"
#include "parallel/Reduce.h"
#include "reactor/phreeqc/Chemistry.h"
#include "reactor/phreeqc/InputValues.h"
#include "standalone/MeshBlock.h"
#include "standalone/Paths.h"
#include "storage/Files.h"

#include <algorithm>

namespace poet
{
namespace
{
Settings
readSettings(Input & input)
{
  Settings settings;
  if (!input.has("ReactiveTransport"))
  {
    input.add(Error("ReactiveTransport", "This block is required."));
    return settings;
  }
  for (const auto & block : syntax())
  {
    const auto items = block.repeated ? input.items(block.path()) : std::vector<std::string>{""};
    if (block.required && (items.empty() || !input.has(block.path())))
      input.add(Error(block.path(),
                      block.repeated ? "This block is required, with at least one sub-block."
                                     : "This block is required."));
    else
      for (const auto & item : items)
        for (const auto & fault : block.fill(settings, item, input.source(block.path(item))))
          input.add(fault);
  }
  return settings;
}

void
givePhreeqcValues(MPI_Comm comm, ChemistrySettings & chemistry, Input & input)
{
  // Chemistry reports a file that is missing
  if (anyOver(comm, !files::isFile(chemistry.input)))
    return input.excuseVariables();
  const auto value_of = [&](const std::string & expression)
  { return input.evaluateAt(chemistry.path + "/input", expression); };
  try
  {
    together(comm, [&] { takeValues(chemistry, value_of); });
  }
  catch (const Error & fault)
  {
    input.add(fault);
    input.excuseVariables();
  }
}

/// The engine knows a side set only by its name, if it has one
void
nameSideSets(Settings & settings, const Mesh & mesh)
{
  for (auto & boundary : settings.boundaries)
    for (auto & side : boundary.sides)
      for (const auto & [number, set] : mesh.side_sets)
        if (side == std::to_string(number) && !set.name.empty())
          side = set.name;
}

Error
allOf(const std::vector<Error> & faults, Input & input)
{
  constexpr std::size_t most = 100;
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(faults.size(), most); ++i)
    lines.push_back(input.describe(faults[i]));
  if (faults.size() > most)
    lines.push_back("... and " + std::to_string(faults.size() - most) + " more.");
  return Error(join(lines, "\n"));
}
} // namespace

Problem::Problem(MPI_Comm comm, const CommandLine & command, Input & input)
  : executioner(input), outputs(input, withoutExtension(command.inputs.back()))
{
  // Runs a check whose faults are to be listed with the others
  const auto attempt = [&](const auto & check)
  {
    try
    {
      check();
    }
    catch (const Error & fault)
    {
      input.add(fault);
    }
  };

  const auto before_settings = input.faults().size();
  settings = readSettings(input);
  givePhreeqcValues(comm, settings.chemistry, input);
  const auto before_mesh = input.faults().size();
  const MeshBlock mesh_block(input);
  radial_axis = mesh_block.radialAxis();
  auto [faults, unknown_parameters] = input.unknown();
  for (const auto & unknown : unknown_parameters)
    if (command.allow_unused)
      warnings.push_back(input.describe(unknown));
    else
      faults.push_back(unknown);

  if (!settings.observations.empty() && !outputs.recorder.csv)
    warnings.push_back(input.describe(Error(
        "ReactiveTransport/Observations", "They are written only with csv = true in [Outputs].")));

  const bool sound = faults.empty() && input.faults().empty();
  if (input.faults().size() == before_mesh && (sound || command.check_input || command.mesh_only))
    attempt([&] { mesh = mesh_block.build(comm); });
  const bool has_mesh = mesh.total_cells > 0 && input.faults().size() == before_mesh;
  nameSideSets(settings, mesh);

  faults.insert(faults.end(), input.faults().begin(), input.faults().end());
  if (command.mesh_only && has_mesh)
    // Peacock asks for the mesh of an input that is still being written
    faults.erase(std::remove_if(faults.begin(),
                                faults.end(),
                                [](const Error & e) { return e.path().rfind("Mesh", 0) != 0; }),
                 faults.end());
  if (faults.empty())
    return;

  // No simulation will be set up, but the chemistry can still be checked
  if (const auto known = input.faults().size();
      command.check_input && before_mesh == before_settings)
  {
    attempt([&] { onRoot(comm, [&] { Chemistry{settings.reactor()}; }); });
    if (input.faults().size() > known)
      faults.push_back(input.faults().back());
  }
  throw allOf(faults, input);
}

std::vector<SyntaxTree>
Problem::syntax()
{
  SyntaxTree ours{"ReactiveTransport", "Flow, transport and PHREEQC's chemistry"};
  for (const auto & block : poet::syntax())
    if (block.repeated)
      ours.blocks.push_back({block.name, block.help, {}, {{"*", block.help, block.parameters()}}});
    else
      ours.blocks.push_back({block.name, block.help, block.parameters()});
  return {MeshBlock::syntax(), ours, ExecutionerBlock::syntax(), OutputsBlock::syntax()};
}
} // namespace poet
