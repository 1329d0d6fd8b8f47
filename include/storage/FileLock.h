#pragma once

#include <string>

namespace poet
{
/// A lock between processes, on a file made for it. The system frees it when its holder dies.
class FileLock
{
public:
  enum class Outcome
  {
    Held,
    Taken,      ///< by another process
    Unsupported ///< by the file system
  };

  explicit FileLock(std::string path);
  /// Removes the file, unless another holds it
  ~FileLock();
  FileLock(const FileLock &) = delete;
  FileLock & operator=(const FileLock &) = delete;

  Outcome outcome() const { return _outcome; }

private:
  std::string _path;
  int _id = -1;
  Outcome _outcome = Outcome::Held;
};
} // namespace poet
