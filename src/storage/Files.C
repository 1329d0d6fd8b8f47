#include "storage/Files.h"

#include "model/Error.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>

namespace fs = std::filesystem;

namespace poet::files
{
namespace
{
constexpr std::string_view part_suffix = ".part";

std::string
reason(int code)
{
  return std::generic_category().message(code);
}

[[noreturn]] void
fail(const std::string & action, const std::string & path)
{
  const auto why = reason(errno);
  throw Error("Cannot " + action + " '" + path + "': " + why + ".");
}

class Descriptor
{
public:
  /// Faults are reported for `shown`, the name that the user knows
  Descriptor(const std::string & path, int flags, std::string shown)
    : _shown(std::move(shown)), _id(::open(path.c_str(), flags | O_CLOEXEC, 0666))
  {
    if (_id < 0)
      fail(flags == O_RDONLY ? "read" : "write", _shown);
  }
  ~Descriptor() { ::close(_id); }
  Descriptor(const Descriptor &) = delete;
  Descriptor & operator=(const Descriptor &) = delete;

  int id() const { return _id; }

  void write(const char * data, std::size_t bytes) const
  {
    while (bytes > 0)
    {
      const auto written = ::write(_id, data, bytes);
      if (written < 0 && errno == EINTR)
        continue;
      if (written < 0)
        fail("write", _shown);
      data += written;
      bytes -= written;
    }
  }

  std::size_t read(std::vector<char> & buffer) const
  {
    for (;;)
      if (const auto bytes = ::read(_id, buffer.data(), buffer.size()); bytes >= 0)
        return bytes;
      else if (errno != EINTR)
        fail("read", _shown);
  }

  void sync() const
  {
    // Some file systems cannot sync a folder
    if (::fsync(_id) != 0 && errno != EINVAL && errno != ENOTSUP)
      fail("write", _shown);
  }

private:
  std::string _shown;
  int _id;
};

template <typename Fill>
void
writeWhole(const std::string & path, const Fill & fill)
{
  try
  {
    {
      const Descriptor part(partName(path), O_WRONLY | O_CREAT | O_TRUNC, path);
      fill(part);
      part.sync();
    }
    commit(path);
  }
  catch (...)
  {
    discard(partName(path));
    throw;
  }
}
} // namespace

std::string
folderOf(const std::string & path)
{
  const auto folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

std::string
nameOf(const std::string & path)
{
  return fs::path(path).filename();
}

std::string
absolute(const std::string & path)
{
  std::error_code code;
  const auto resolved = fs::weakly_canonical(fs::absolute(path), code);
  return code ? fs::absolute(path) : resolved;
}

bool
isSame(const std::string & a, const std::string & b)
{
  if (a.empty() || b.empty())
    return false;
  const auto first = absolute(a), second = absolute(b);
  std::error_code ignored;
  return first == second || fs::equivalent(first, second, ignored);
}

bool
isWithin(const std::string & path, const std::string & folder)
{
  return absolute(path).rfind(absolute(folder) + "/", 0) == 0;
}

bool
isFile(const std::string & path)
{
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool
isFolder(const std::string & path)
{
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::uint64_t
size(const std::string & path)
{
  return fs::file_size(path);
}

std::vector<std::string>
list(const std::string & folder)
{
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto & entry : fs::directory_iterator(folder, ignored))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

void
prepareFolder(const std::string & folder)
{
  std::error_code code;
  fs::create_directories(folder, code);
  if (!isFolder(folder))
    throw Error("Cannot make the folder '" + folder + "': " + code.message() + ".");
  std::string probe = folder + "/.poet_XXXXXX";
  const int id = ::mkstemp(probe.data());
  if (id < 0)
    fail("write in the folder", folder);
  discard(probe);
  ::close(id);
}

void
discard(const std::string & path)
{
  std::error_code ignored;
  fs::remove(path, ignored);
}

void
discardTree(const std::string & path)
{
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::string
partName(const std::string & path)
{
  static const auto mark = "." + std::to_string(std::random_device()()).append(part_suffix);
  return fs::path(path).replace_filename("." + nameOf(path) + mark);
}

std::string
wholeName(const std::string & name)
{
  if (name.size() <= part_suffix.size() + 1 || name.front() != '.')
    return "";
  const auto end = name.size() - part_suffix.size();
  const auto mark = name.rfind('.', end - 1);
  return name.substr(end) == part_suffix && mark > 0 ? name.substr(1, mark - 1) : "";
}

void
discardPartsOf(const std::string & path)
{
  const auto folder = folderOf(path) + "/";
  for (const auto & name : list(folder))
    if (wholeName(name) == nameOf(path))
      discard(folder + name);
}

void
commit(const std::string & path)
{
  const auto part = partName(path);
  Descriptor(part, O_WRONLY, path).sync();
  if (::rename(part.c_str(), path.c_str()) != 0)
    fail("write", path);
  Descriptor(folderOf(path), O_RDONLY, folderOf(path)).sync();
}

std::string
lackOfRoom(const std::string & path, std::uint64_t bytes)
{
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
    return "it would pass the limit on a file's size (ulimit -f)";

  const auto part = partName(path);
  const Descriptor probe(part, O_WRONLY | O_CREAT | O_TRUNC, path);
  int code = EOPNOTSUPP;
#ifdef __linux__
  // Unlike the count of free blocks, this knows of quotas
  code = ::fallocate(probe.id(), 0, 0, static_cast<off_t>(bytes)) == 0 ? 0 : errno;
#endif
  const auto is_lack = [](int c) { return c == ENOSPC || c == EDQUOT || c == EFBIG; };
  struct statvfs disk = {};
  if (code != 0 && !is_lack(code) && ::fstatvfs(probe.id(), &disk) == 0 && disk.f_blocks > 0 &&
      disk.f_bavail * disk.f_frsize < bytes)
    code = ENOSPC;
  discard(part);
  return is_lack(code) ? reason(code) : "";
}

void
write(const std::string & path, const std::string & text)
{
  writeWhole(path, [&](const Descriptor & part) { part.write(text.data(), text.size()); });
}

void
append(const std::string & path, const std::string & text)
{
  const Descriptor file(path, O_WRONLY | O_APPEND, path);
  const auto before = ::lseek(file.id(), 0, SEEK_END);
  try
  {
    file.write(text.data(), text.size());
  }
  catch (const Error &)
  {
    if (::ftruncate(file.id(), before) != 0)
      fail("take half a line from", path);
    throw;
  }
}

void
writeFrom(const std::string & path, std::uint64_t offset, const std::string & text)
{
  const Descriptor file(path, O_WRONLY | O_CREAT | O_APPEND, path);
  if (::ftruncate(file.id(), static_cast<off_t>(offset)) != 0)
    fail("write", path);
  file.write(text.data(), text.size());
  file.sync();
}

void
copyTree(const std::string & from, const std::string & to)
{
  prepareFolder(folderOf(to));
  std::error_code code;
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::overwrite_existing, code);
  if (code)
    throw Error("Cannot copy '" + from + "' to '" + to + "': " + code.message() + ".");
}

void
relocate(const std::string & from, const std::string & to)
{
  if (::rename(from.c_str(), to.c_str()) == 0)
    return;
  if (errno != EXDEV)
    fail("move '" + from + "' to", to);
  copyTree(from, to);
  discardTree(from);
}

void
move(const std::string & from, const std::string & to)
{
  const Descriptor source(from, O_RDONLY, from);
  // Parallel file systems want large writes
  std::vector<char> buffer(std::clamp<std::uint64_t>(size(from), 1, 8U << 20U));
  writeWhole(to,
             [&](const Descriptor & part)
             {
               while (const auto bytes = source.read(buffer))
                 part.write(buffer.data(), bytes);
             });
  discard(from);
}
} // namespace poet::files
