#pragma once

#include "model/StateLayout.h"

#include <mpi.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace poet
{
/**
 * The files of Cache/save and Cache/load. They hold solved states under the names of their
 * variables, and no keys, so any mode and any later release can use them. All calls are collective.
 */
class CacheFile
{
public:
  /// What must agree between the run that saved a file and the one that loads it
  struct Origin
  {
    const StateLayout & layout;
    std::map<std::string, std::string> fingerprint;
    /// Each zone's name, and its Chemistry::zoneSignature()
    std::vector<std::string> zones, signatures;
  };

  /// Rows laid out as Record says, by who solved them
  struct Records
  {
    std::vector<double> of_phreeqc, of_equations;
  };

  /// `parameter` is the one that names the file, for errors
  CacheFile(MPI_Comm comm, std::string path, std::string parameter, const Origin & origin);

  /// Fails now if save() is bound to
  void prepareToSave() const;
  /// Takes this rank's share of the rows
  void save(const Records & given) const;
  /// Hands the file's rows to `learn` in portions, each shared out among the ranks
  void load(const std::function<void(const Records &)> & learn) const;

private:
  MPI_Comm _comm;
  const std::string _path, _parameter;
  const Origin & _origin;
};
} // namespace poet
