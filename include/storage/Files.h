#pragma once

#include <cstdint>
#include <string>
#include <vector>

// One rank's operations on files. Each throws an Error that names the file and the system's reason.
// A file under its final name is always whole: it is written under partName(), synced and renamed.
namespace poet::files
{
/// The folder of a path, "." if it names none
std::string folderOf(const std::string & path);
std::string nameOf(const std::string & path);
/// Without links and dots; the path need not exist
std::string absolute(const std::string & path);

/// Whether two paths lead to one file or folder, which need not exist. An empty one leads to none.
bool isSame(const std::string & a, const std::string & b);
/// At any depth
bool isWithin(const std::string & path, const std::string & folder);

bool isFile(const std::string & path);
bool isFolder(const std::string & path);
std::uint64_t size(const std::string & path);
/// The sorted names in a folder; none if there is no such folder
std::vector<std::string> list(const std::string & folder);

/// Makes the folder and its parents where they are missing, and proves that it takes files
void prepareFolder(const std::string & folder);
/// Removes a file or an empty folder, if it can
void discard(const std::string & path);
/// The same, with all that a folder holds
void discardTree(const std::string & path);

/**
 * The hidden name under which this process lets a file grow. No other has the same, for Open MPI
 * names a semaphore after each file, which a killed run can leave locked.
 */
std::string partName(const std::string & path);
/// The name that a part will get, or "" if `name` is not that of a part
std::string wholeName(const std::string & name);
/// Removes the parts of this file that killed processes left
void discardPartsOf(const std::string & path);
/// Syncs partName(path) and renames it to `path`
void commit(const std::string & path);

/// Why a file of this size cannot be written at `path`, quotas and limits included; "" if it can
std::string lackOfRoom(const std::string & path, std::uint64_t bytes);

void write(const std::string & path, const std::string & text);
/// Adds to a file that exists, or leaves it as it was
void append(const std::string & path, const std::string & text);
/// Replaces what follows the first `offset` bytes, and syncs
void writeFrom(const std::string & path, std::uint64_t offset, const std::string & text);
void copyTree(const std::string & from, const std::string & to);
/// Renames a file or a folder, also to another file system
void relocate(const std::string & from, const std::string & to);
/// Removes `from` only once the copy is safe
void move(const std::string & from, const std::string & to);
} // namespace poet::files
