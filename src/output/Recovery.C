#include "output/Recovery.h"

#include "model/Text.h"
#include "parallel/Collective.h"
#include "storage/Files.h"
#include "storage/RunFiles.h"

#include <charconv>

namespace poet
{
namespace
{
struct Found
{
  std::vector<std::string> paths; ///< the newest first
  std::string absence;            ///< what to say if there are none
};

Found
candidates(const std::string & place, std::optional<std::int64_t> step)
{
  if (files::isFile(place))
    return {{place}, ""};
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
  const auto previous = previousIn(folder);
  return {paths,
          "There is no checkpoint" + (step ? " of step " + std::to_string(*step) : "") + " in '" +
              folder + "'. A run writes them with Outputs/checkpoint = true." +
              (checkpointsIn(previous).empty()
                   ? ""
                   : " The run before the last one on this base can be continued with --recover " +
                         previous + "/LATEST.")};
}

void
readHistory(MPI_Comm comm, Recovered & recovered)
{
  auto & checkpoint = recovered.checkpoint;
  if (!checkpoint.mark)
    return;
  const auto path = historyIn(files::folderOf(recovered.path));
  int is_missing = 0;
  try
  {
    onRoot(comm,
           [&]
           {
             is_missing = !files::isFile(path);
             if (!is_missing)
               checkpoint.history = History::read(path, *checkpoint.mark);
           });
  }
  catch (const Error & error)
  {
    throw DamagedCheckpoint("The checkpoint '" + recovered.path + "' is damaged (" + error.what() +
                            ").");
  }
  MPI_Bcast(&is_missing, 1, MPI_INT, 0, comm);
  recovered.lacks_history = is_missing;
}
} // namespace

std::vector<std::string>
findCheckpoints(const std::string & place)
{
  return place.empty() ? std::vector<std::string>() : candidates(place, {}).paths;
}

Recovered
readNewestCheckpoint(MPI_Comm comm,
                     const CheckpointFormat & format,
                     const std::string & place,
                     std::optional<std::int64_t> step,
                     bool with_history)
{
  std::vector<std::string> paths;
  onRoot(comm,
         [&]
         {
           const auto found = candidates(place, step);
           if (found.paths.empty())
             throw Error(found.absence);
           paths = found.paths;
         });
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
      recovered.checkpoint.attachments = attachmentsIn(files::folderOf(recovered.path));
      if (with_history)
        readHistory(comm, recovered);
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
