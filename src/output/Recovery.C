#include "output/Recovery.h"

#include "model/Text.h"
#include "output/RunFiles.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include <charconv>

namespace poet
{
namespace
{
/// The newest first; never none
std::vector<std::string>
candidates(const std::string & place, std::optional<std::int64_t> step)
{
  if (files::isFile(place))
    return {place};
  auto folder = RunFiles{place}.checkpoints();
  if (!files::isFolder(folder))
  {
    const auto name = files::nameOf(place);
    std::int64_t number = 0;
    const auto [end, fault] = std::from_chars(name.data(), name.data() + name.size(), number);
    const bool numbered = fault == std::errc() && end == name.data() + name.size();
    // A run that wrote no checkpoint has not made their folder either
    const auto suffix = RunFiles{}.checkpoints();
    if (files::isFolder(place) ||
        (name.size() > suffix.size() && name.substr(name.size() - suffix.size()) == suffix))
      folder = place;
    else if (numbered || name == "LATEST")
    {
      folder = files::folderOf(place);
      if (numbered)
        step = number;
    }
  }

  std::vector<std::string> paths;
  for (const auto & [its_step, path] : checkpointsIn(folder))
    if (!step || its_step == *step)
      paths.push_back(path);
  if (paths.empty())
    throw Error("There is no checkpoint" + (step ? " of step " + std::to_string(*step) : "") +
                " in '" + folder + "'. A run writes them with Outputs/checkpoint = true.");
  return paths;
}
} // namespace

Recovered
readNewestCheckpoint(MPI_Comm comm,
                     const CheckpointFormat & format,
                     const std::string & place,
                     std::optional<std::int64_t> step)
{
  std::vector<std::string> paths;
  onRoot(comm, [&] { paths = candidates(place, step); });
  Recovered recovered;
  for (std::size_t tried = 0;; ++tried)
  {
    recovered.path = tried < paths.size() ? paths[tried] : "";
    broadcast(comm, recovered.path, 0);
    if (recovered.path.empty())
      throw Error(join(recovered.warnings, "\n") + "\nNo whole checkpoint is left.");
    try
    {
      recovered.checkpoint = format.read(recovered.path);
      for (auto & warning : recovered.warnings)
        warning += " Falling back to '" + recovered.path + "'.";
      return recovered;
    }
    catch (const DamagedCheckpoint & damage)
    {
      recovered.warnings.emplace_back(damage.what());
    }
  }
}

void
pruneCheckpoints(const std::string & folder, std::int64_t step, unsigned int kept)
{
  unsigned int seen = 0;
  for (const auto & [its_step, path] : checkpointsIn(folder))
    if (its_step > step || (++seen > kept && its_step < step))
      files::discard(path);
}
} // namespace poet
