#include "storage/FileLock.h"

#include "model/Error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace poet
{
FileLock::FileLock(std::string path) : _path(std::move(path))
{
  for (;; ::close(_id))
  {
    _id = ::open(_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (_id < 0)
      throw Error("Cannot write '" + _path + "': " + std::generic_category().message(errno) + ".");
    if (::lockf(_id, F_TLOCK, 0) != 0)
    {
      _outcome = errno == EACCES || errno == EAGAIN ? Outcome::Taken : Outcome::Unsupported;
      return;
    }
    // The last holder may have removed the file since it was opened here
    struct stat locked = {}, named = {};
    if (::fstat(_id, &locked) == 0 && ::stat(_path.c_str(), &named) == 0 &&
        locked.st_ino == named.st_ino)
      return;
  }
}

FileLock::~FileLock()
{
  if (_outcome != Outcome::Taken)
    ::unlink(_path.c_str());
  ::close(_id);
}
} // namespace poet
