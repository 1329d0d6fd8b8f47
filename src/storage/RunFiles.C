#include "storage/RunFiles.h"

#include "storage/Files.h"

#include <algorithm>
#include <charconv>

namespace poet
{
namespace
{
const char * const checkpoint_stem = "poet";
const char * const history_name = "history";
const char * const attachments_name = "attached";

std::string
numbered(const std::string & stem, std::int64_t step)
{
  auto digits = std::to_string(step);
  digits.insert(0, 6 - std::min<std::size_t>(6, digits.size()), '0');
  return stem + "_" + digits + ".h5";
}

/// The step for which numbered() gives `name`, or -1
std::int64_t
stepOf(const std::string & stem, const std::string & name)
{
  std::int64_t step = -1;
  if (name.size() > stem.size())
    std::from_chars(name.data() + stem.size() + 1, name.data() + name.size(), step);
  return step >= 0 && name == numbered(stem, step) ? step : -1;
}
} // namespace

std::string
RunFiles::snapshot(std::int64_t step) const
{
  return numbered(base, step);
}

std::string
RunFiles::checkpoint(std::int64_t step) const
{
  return checkpoints() + "/" + numbered(checkpoint_stem, step);
}

std::string
RunFiles::lock() const
{
  return files::folderOf(base) + "/." + files::nameOf(base) + ".lock";
}

std::string
RunFiles::attachments() const
{
  return attachmentsIn(checkpoints());
}

std::string
RunFiles::previous() const
{
  return previousIn(checkpoints());
}

std::vector<std::int64_t>
RunFiles::snapshotsOnDisk() const
{
  std::vector<std::int64_t> steps;
  for (const auto & name : files::list(files::folderOf(base)))
    if (const auto step = stepOf(files::nameOf(base), name); step >= 0)
      steps.push_back(step);
  return steps;
}

bool
RunFiles::isNumbered(const std::string & path) const
{
  if (path.empty())
    return false;
  // Neither a link nor what it points to may be replaced
  for (const auto & spelling : {path, files::absolute(path)})
  {
    const auto folder = files::folderOf(spelling), name = files::nameOf(spelling);
    if (stepOf(files::nameOf(base), name) >= 0 && files::isSame(folder, files::folderOf(base)))
      return true;
    if (files::isSame(folder, checkpoints()) &&
        (stepOf(checkpoint_stem, name) >= 0 || isKeptWithCheckpoints(name)))
      return true;
  }
  return files::isWithin(path, previous()) || files::isWithin(path, attachments());
}

void
RunFiles::discardParts() const
{
  const auto discardIn = [](const std::string & folder, const auto & is_ours)
  {
    const auto prefix = folder + "/";
    for (const auto & name : files::list(folder))
      if (is_ours(files::wholeName(name)))
        files::discard(prefix + name);
  };
  for (const auto & path : {mesh(), xdmf(), csv(), report()})
    files::discardPartsOf(path);
  discardIn(attachments(), [](const auto & name) { return !name.empty(); });
  discardIn(files::folderOf(base),
            [&](const auto & name) { return stepOf(files::nameOf(base), name) >= 0; });
  discardIn(checkpoints(), [](const auto & name) { return stepOf(checkpoint_stem, name) >= 0; });
}

std::string
historyIn(const std::string & folder)
{
  return folder + "/" + history_name;
}

std::string
attachmentsIn(const std::string & folder)
{
  return folder + "/" + attachments_name;
}

std::string
previousIn(const std::string & folder)
{
  return folder + "/previous";
}

bool
isKeptWithCheckpoints(const std::string & name)
{
  // MOOSE's are such as 0012_mesh.cpr, 0012.xdr.0000 and 0012-restart-0.rd
  const auto digits = name.find_first_not_of("0123456789");
  const auto follows = [&](const char * text) { return name.find(text, digits) == digits; };
  return name == history_name || name == attachments_name || name.rfind("seal_", 0) == 0 ||
         (digits >= 4 && digits != std::string::npos &&
          (follows("_mesh.") || follows("-mesh.") || follows(".xd") || follows(".rd") ||
           follows("-restart")));
}

std::vector<std::pair<std::int64_t, std::string>>
checkpointsIn(const std::string & folder)
{
  std::vector<std::pair<std::int64_t, std::string>> found;
  const auto prefix = folder + "/";
  for (const auto & name : files::list(folder))
    if (const auto step = stepOf(checkpoint_stem, name); step >= 0)
      found.emplace_back(step, prefix + name);
  std::sort(found.rbegin(), found.rend());
  return found;
}
} // namespace poet
