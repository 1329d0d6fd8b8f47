#include "output/EarlierRun.h"

#include "storage/Files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>

namespace poet
{
namespace
{
using Paths = std::vector<std::string>;

/// Within a folder that has been set aside
const char * const results_folder = "/results";

Paths
pathsIn(const std::string & folder)
{
  Paths paths = files::list(folder);
  for (auto & path : paths)
    path.insert(0, folder + "/");
  return paths;
}

/// The checkpoints of POET and of MOOSE in a folder, the newest of POET's first
Paths
checkpointFiles(const std::string & folder)
{
  Paths paths;
  for (const auto & checkpoint : checkpointsIn(folder))
    paths.push_back(checkpoint.second);
  for (const auto & path : pathsIn(folder))
    if (isKeptWithCheckpoints(files::nameOf(path)))
      paths.push_back(path);
  return paths;
}

/// The CSV and Exodus files of the base that an earlier run wrote, and that this one does not
Paths
staleSeries(const FileRoles & roles)
{
  const auto csv = roles.run.base + ".csv", exodus = roles.run.base + ".e", mesh = roles.run.mesh();
  Paths stale;
  std::string header;
  if (files::isFile(csv) && std::getline(std::ifstream(csv), header) &&
      header.rfind("time", 0) == 0 && header.find("phreeqc_solves") != std::string::npos)
    stale.push_back(csv);
  // A mesh of this name is older than any run on it
  if (files::isFile(exodus) && files::isFile(mesh) &&
      std::filesystem::last_write_time(exodus) >= std::filesystem::last_write_time(mesh))
    stale.push_back(exodus);

  const auto is_needed = [&](const std::string & file)
  {
    const auto is_same = [&](const std::string & other) { return files::isSame(file, other); };
    return roles.isInUse(file) || std::any_of(roles.series.begin(), roles.series.end(), is_same);
  };
  stale.erase(std::remove_if(stale.begin(), stale.end(), is_needed), stale.end());
  return stale;
}

Paths
resultFiles(const FileRoles & roles, bool with_series)
{
  const RunFiles & run = roles.run;
  Paths paths = staleSeries(roles);
  for (const auto & file : roles.series)
    if (with_series && files::isSame(files::folderOf(file), files::folderOf(run.base)))
      paths.push_back(file);
  paths.insert(paths.end(), {run.xdmf(), run.report(), run.failure(), run.mesh()});
  for (const auto step : run.snapshotsOnDisk())
    paths.push_back(run.snapshot(step));
  paths.erase(std::remove_if(paths.begin(), paths.end(), std::not_fn(files::isFile)), paths.end());
  return paths;
}

void
moveAll(const Paths & paths, const std::string & folder)
{
  if (!paths.empty())
    files::prepareFolder(folder);
  for (const auto & path : paths)
    files::relocate(path, folder + "/" + files::nameOf(path));
}

void
discardAll(const Paths & paths)
{
  for (const auto & path : paths)
    files::discardTree(path);
}

/// The checkpoints go first: after a kill in between, nothing recovers without its results
void
moveRun(const FileRoles & roles, bool with_series, const std::string & folder)
{
  const auto results = resultFiles(roles, with_series);
  moveAll(checkpointFiles(roles.run.checkpoints()), folder);
  moveAll(results, folder + results_folder);
}
} // namespace

std::string
setEarlierRunAside(const FileRoles & roles, bool keep_series, bool continues)
{
  const RunFiles & run = roles.run;
  const auto checkpoints = checkpointsIn(run.checkpoints());
  if (checkpoints.empty())
  {
    auto stale = staleSeries(roles);
    for (const auto & file : roles.series)
      if (continues && !keep_series && files::isFile(file))
        stale.push_back(file);
    for (const auto & file : stale)
      files::relocate(file, file + ".previous");
    files::discard(run.failure());
    discardAll({historyIn(run.checkpoints()), run.attachments()});
    return "";
  }

  const auto previous = run.previous();
  discardAll(checkpointFiles(previous));
  discardAll({previous + results_folder});
  moveRun(roles, !keep_series, previous);
  return "The earlier run of this file base, with its checkpoint of step " +
         std::to_string(checkpoints.front().first) + ", has moved to '" + previous +
         "'. To continue that run instead, give --recover " + previous + "/LATEST.";
}

void
exchangeWithEarlierRun(const FileRoles & roles)
{
  const RunFiles & run = roles.run;
  const auto previous = run.previous(), waiting = run.checkpoints() + "/exchange";
  moveRun(roles, true, waiting);
  moveAll(pathsIn(previous + results_folder), files::folderOf(run.base));
  moveAll(checkpointFiles(previous), run.checkpoints());
  files::discard(previous + results_folder);
  moveAll(pathsIn(waiting), previous);
  files::discard(waiting);
  files::discard(previous);
}

void
tidyCheckpointFolder(const RunFiles & run)
{
  if (!checkpointsIn(run.checkpoints()).empty() || !files::isFolder(run.attachments()))
    return;
  files::discardTree(run.attachments());
  files::discard(run.checkpoints());
}
} // namespace poet
