#include "moose/HostFiles.h"

#include "ActionWarehouse.h"
#include "CSV.h"
#include "Exodus.h"
#include "MooseApp.h"
#include "MooseObjectAction.h"

#include <set>

namespace poet
{
namespace
{
template <typename Name>
void
addNames(const InputParameters & parameters, std::set<std::string> & files)
{
  for (const auto & entry : parameters)
    if (const std::string & name = entry.first; !parameters.isParamValid(name))
      continue;
    else if (parameters.have_parameter<Name>(name))
      files.insert(parameters.get<Name>(name));
    else if (parameters.have_parameter<std::vector<Name>>(name))
      for (const auto & file : parameters.get<std::vector<Name>>(name))
        files.insert(file);
}
} // namespace

HostFiles
hostFiles(MooseApp & app)
{
  HostFiles files;
  std::set<std::string> inputs;
  if (app.isParamValid("input_file"))
    for (const auto & input : app.getParam<std::vector<std::string>>("input_file"))
      inputs.insert(input);
  for (const auto & action : app.actionWarehouse().allActionBlocks())
  {
    // Such as "input.i:12". This finds included files, and the input of a sub-application.
    const std::string location = action->parameters().blockLocation();
    inputs.insert(location.substr(0, location.rfind(':')));
    // The engine knows which of its own parameters are inputs
    if (const auto * adder = dynamic_cast<const MooseObjectAction *>(action.get());
        adder && adder->getMooseObjectType().rfind("Poet", 0) != 0)
    {
      addNames<FileName>(adder->getObjectParams(), inputs);
      addNames<MeshFileName>(adder->getObjectParams(), inputs);
    }
  }
  files.inputs.assign(inputs.begin(), inputs.end());
  for (FileOutput * output : app.getOutputWarehouse().getOutputs<CSV>())
    files.series.push_back(output->filename());
  for (FileOutput * output : app.getOutputWarehouse().getOutputs<Exodus>())
    files.series.push_back(output->filename());
  return files;
}
} // namespace poet
