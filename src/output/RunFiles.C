#include "output/RunFiles.h"

#include "storage/Files.h"

#include <algorithm>
#include <charconv>

namespace poet
{
namespace
{
const char * const checkpoint_stem = "poet";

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
    discardIn(files::folderOf(path),
              [&](const auto & name) { return name == files::nameOf(path); });
  discardIn(files::folderOf(base),
            [&](const auto & name) { return stepOf(files::nameOf(base), name) >= 0; });
  discardIn(checkpoints(), [](const auto & name) { return stepOf(checkpoint_stem, name) >= 0; });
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
