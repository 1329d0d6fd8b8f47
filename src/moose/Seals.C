#include "moose/Seals.h"

#include "storage/Files.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>

namespace poet
{
namespace
{
constexpr const char * seal_format = "POET seal 1";

/// The files, at any depth, of the checkpoint whose names begin so
std::vector<std::string>
filesOf(const std::string & checkpoint)
{
  const auto folder = files::folderOf(checkpoint) + "/", start = files::nameOf(checkpoint);
  std::vector<std::string> pending, found;
  for (const auto & name : files::list(folder))
    if (name.rfind(start, 0) == 0 && !std::isdigit(static_cast<unsigned char>(name[start.size()])))
      pending.push_back(folder + name);
  while (!pending.empty())
  {
    const auto path = std::move(pending.back());
    pending.pop_back();
    if (files::isFolder(path))
      for (const auto & name : files::list(path))
        pending.push_back(path + "/" + name);
    else
      found.push_back(path);
  }
  return found;
}
} // namespace

std::string
Seals::path(std::int64_t step) const
{
  return _run.checkpoints() + "/seal_" + std::to_string(step) + ".txt";
}

std::vector<std::int64_t>
Seals::steps() const
{
  std::vector<std::int64_t> found;
  for (const auto & name : files::list(_run.checkpoints()))
  {
    std::int64_t step = -1;
    std::from_chars(name.data() + (name.find('_') + 1), name.data() + name.size(), step);
    if (name == files::nameOf(path(step)))
      found.push_back(step);
  }
  std::sort(found.rbegin(), found.rend());
  return found;
}

bool
Seals::add(std::int64_t step, const std::string & checkpoint, unsigned int kept) const
{
  auto paths = filesOf(checkpoint);
  if (paths.empty())
    return false;
  // POET's own may still be on the stage
  if (files::isFile(_run.checkpoint(step)))
    paths.push_back(_run.checkpoint(step));

  // Names are relative, so that a run's folder can be moved
  const auto folder = files::absolute(_run.checkpoints());
  const auto line = [&](const std::string & path) {
    return std::filesystem::path(files::absolute(path)).lexically_relative(folder).string() + "\n";
  };
  std::string text = std::string(seal_format) + "\n" + line(checkpoint);
  for (const auto & path : paths)
    text += std::to_string(files::size(path)) + " " + line(path);
  files::write(path(step), text);

  const auto sealed = steps();
  for (std::size_t i = kept; i < sealed.size(); ++i)
    files::discard(path(sealed[i]));
  return true;
}

void
Seals::discardAfter(std::int64_t step) const
{
  for (const auto sealed : steps())
    if (sealed > step)
      files::discard(path(sealed));
  for (const auto & name : files::list(_run.checkpoints()))
    if (files::wholeName(name).rfind("seal_", 0) == 0)
      files::discard(_run.checkpoints() + "/" + name);
}

std::string
Seals::newestWhole(std::vector<std::string> & warnings) const
{
  const auto folder = _run.checkpoints() + "/";
  for (const auto step : steps())
  {
    std::ifstream seal(path(step));
    std::string format, checkpoint, name, damaged;
    std::getline(seal, format);
    std::getline(seal, checkpoint);
    for (std::uint64_t size = 0; seal >> size && std::getline(seal.ignore(), name);)
      if (!files::isFile(folder + name) || files::size(folder + name) != size)
        damaged = folder + name;
    if (format != seal_format || name.empty())
      damaged = path(step);
    if (damaged.empty())
    {
      for (auto & warning : warnings)
        warning += " Falling back to '" + _run.checkpoint(step) + "'.";
      return folder + checkpoint;
    }
    warnings.push_back("The checkpoint file '" + damaged + "' is damaged or missing.");
  }
  return "";
}
} // namespace poet
