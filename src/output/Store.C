#include "output/Store.h"

#include "model/Error.h"
#include "output/Drain.h"
#include "parallel/Collective.h"
#include "storage/Files.h"

#include <xxhash.h>

#include <algorithm>
#include <limits>
#include <sstream>

namespace poet
{
namespace
{
/// More than HDF5 adds to the data of any of our files
std::uint64_t
withOverhead(std::uint64_t bytes)
{
  return bytes + bytes / 64 + (128U << 10U);
}
} // namespace

Store::Store(MPI_Comm comm, RunFiles run, const SnapshotSettings & settings)
  : _comm(comm),
    _run(std::move(run)),
    _capacity(settings.staging_capacity > 0
                  ? static_cast<std::uint64_t>(std::min(settings.staging_capacity * 1e6, 1e18))
                  : std::numeric_limits<std::uint64_t>::max())
{
  onRoot(comm,
         [&]
         {
           files::prepareFolder(files::folderOf(_run.base));
           _run.discardParts();
         });
  if (settings.staging_directory.empty())
    return;
  prepareStage(settings);
  onRoot(comm,
         [&]
         {
           moveLeftovers();
           _drain = std::make_unique<Drain>();
         });
}

Store::~Store()
{
  if (!_drain)
    return;
  _drain.reset();
  files::discard(_stage.checkpoints());
  files::discard(files::folderOf(_stage.base));
}

void
Store::prepareStage(const SnapshotSettings & settings)
{
  // Many runs may share a stage, so each has a folder named after its final place
  const auto place = files::absolute(_run.base), name = files::nameOf(_run.base);
  std::ostringstream unique;
  unique << settings.staging_directory << "/poet_" << std::hex
         << XXH64(place.data(), place.size(), 0);
  auto folder = unique.str();
  broadcast(_comm, folder, 0);
  _stage.base = folder + "/" + name;
  try
  {
    onRoot(_comm, [&] { files::prepareFolder(folder); });
    together(_comm,
             [&]
             {
               if (!files::isFolder(folder))
                 throw Error("Rank " + std::to_string(rankOf(_comm)) + " does not see '" + folder +
                             "', which rank 0 made. All ranks must share the staging directory: a "
                             "node's own disk serves only a run on that one node.");
             });
  }
  catch (const Error & error)
  {
    throw Error(settings.path + "/staging_directory", error.what());
  }
}

void
Store::moveLeftovers() const
{
  _stage.discardParts();
  // Snapshots first: a checkpoint in its final place vouches for all files before it
  const auto from = files::folderOf(_stage.base) + "/", to = files::folderOf(_run.base) + "/";
  for (const auto & name : files::list(from))
    if (files::isFile(from + name))
      files::move(from + name, to + name);
  for (const auto & [step, path] : checkpointsIn(_stage.checkpoints()))
  {
    files::prepareFolder(_run.checkpoints());
    files::move(path, _run.checkpoint(step));
  }
}

bool
Store::waitForRoom(const std::string & staged, std::uint64_t bytes) const
{
  for (;;)
  {
    const auto pending = _drain->pendingBytes();
    if (pending + bytes <= _capacity && files::lackOfRoom(staged, withOverhead(bytes)).empty())
      return true;
    if (pending == 0)
      return false;
    _drain->waitUntilBelow(pending);
  }
}

void
Store::write(const std::string & path,
             std::uint64_t bytes,
             const std::function<void(const std::string &)> & fill)
{
  std::string target = path;
  onRoot(_comm,
         [&]
         {
           if (_drain)
           {
             const auto staged = _stage.base + path.substr(_run.base.size());
             if (!files::isFolder(files::folderOf(staged)))
               files::prepareFolder(files::folderOf(staged));
             if (waitForRoom(staged, bytes))
             {
               target = staged;
               return;
             }
             // Even the empty stage cannot hold this file
             _drain->waitForAll();
           }
           // Asked beforehand, for parallel HDF5 does not always survive a full disk
           if (const auto lack = files::lackOfRoom(path, withOverhead(bytes)); !lack.empty())
             throw Error("Cannot write '" + path + "', which needs " +
                         std::to_string(withOverhead(bytes) / 1000) + " kB: " + lack + ".");
         });
  broadcast(_comm, target, 0);
  auto part = files::partName(target);
  broadcast(_comm, part, 0);

  try
  {
    fill(part);
  }
  catch (const Error & error)
  {
    files::discard(part);
    throw Error("Cannot write '" + target + "': " + error.what());
  }

  onRoot(_comm,
         [&]
         {
           files::commit(target);
           if (target != path)
             _drain->push(
                 [target, path]
                 {
                   try
                   {
                     files::move(target, path);
                   }
                   catch (const Error & error)
                   {
                     throw Error(std::string(error.what()) + " It is safe as '" + target +
                                 "', and the next run with this output base will move it.");
                   }
                 },
                 files::size(target));
         });
}

void
Store::afterwards(std::function<void()> task)
{
  onRoot(_comm,
         [&]
         {
           if (!_drain)
             return task();
           _drain->pendingBytes(); // throws an earlier task's fault
           _drain->push(std::move(task), 0);
         });
}

void
Store::wait()
{
  onRoot(_comm,
         [&]
         {
           if (_drain)
             _drain->waitForAll();
         });
}
} // namespace poet
