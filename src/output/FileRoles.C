#include "output/FileRoles.h"

#include "model/Error.h"
#include "storage/Files.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace poet
{
void
FileRoles::check() const
{
  const std::string base = "Outputs/file_base";
  std::vector<Named> outputs;
  for (const auto & file : {run.mesh(), run.xdmf(), run.report(), run.failure()})
    outputs.push_back({file, base});
  for (const auto & file : series)
    outputs.push_back({file, base});
  for (const auto & saved : {saved_flow, saved_cache})
    if (!saved.file.empty())
      outputs.push_back(saved);

  const auto refuse = [](const std::string & parameter, const std::string & input)
  {
    throw Error(parameter,
                "An output would replace '" + input +
                    "', which is an input of this run. Give the output another name.");
  };
  for (const auto & input : inputs)
  {
    for (const auto & output : outputs)
      if (files::isSame(output.file, input))
        refuse(output.parameter, input);
    if (run.isNumbered(input))
      refuse(base, input);
  }
  for (const auto & output : outputs)
    if (files::isSame(output.file, loaded_cache) && output.parameter != saved_cache.parameter)
      refuse(output.parameter, loaded_cache);
  if (run.isNumbered(loaded_cache))
    refuse(base, loaded_cache);

  for (auto output = outputs.begin(); output != outputs.end(); ++output)
  {
    const auto is_same = [&](const Named & other)
    { return files::isSame(other.file, output->file); };
    if (std::any_of(outputs.begin(), output, is_same) || run.isNumbered(output->file))
      throw Error(output->parameter,
                  "Two outputs would be written to '" + output->file + "'. Give one another name.");
  }
}

std::vector<std::string>
FileRoles::read() const
{
  std::vector<std::string> named = inputs;
  named.push_back(loaded_cache);
  std::set<std::string> found;
  for (const auto & file : named)
    if (files::isFile(file))
      found.insert(std::filesystem::absolute(file));
  return {found.begin(), found.end()};
}

bool
FileRoles::isInUse(const std::string & file) const
{
  const auto is_same = [&](const std::string & other) { return files::isSame(other, file); };
  return std::any_of(inputs.begin(), inputs.end(), is_same) || is_same(loaded_cache) ||
         is_same(saved_cache.file) || is_same(saved_flow.file);
}
} // namespace poet
