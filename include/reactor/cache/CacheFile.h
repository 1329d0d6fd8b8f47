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
 * variables, so any mode and any later release can use them, and beside them the first-order table
 * as it was, for a run that would make the same entries. All calls are collective.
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
    /// All else that the meaning of an entry depends on; empty if the run has no such table
    std::string entry_kind = {};
  };

  /// Rows laid out as Record says, by who solved them
  struct Records
  {
    std::vector<double> of_phreeqc, of_equations;
    /// Rows of `entry_width` numbers, each starting with its zone. They stand for `of_equations`.
    std::vector<double> entries = {};
    std::size_t entry_width = 0;
  };

  /// `parameter` is the one that names the file, for errors
  CacheFile(MPI_Comm comm, std::string path, std::string parameter, const Origin & origin);

  /// Fails now if save() is bound to
  void prepareToSave() const;
  /// Takes this rank's share of the rows
  void save(const Records & given) const;
  /// Hands the file's rows to `learn` in portions, each shared out among the ranks
  /// @param skip_other  whether to pass over what another chemistry has made, or else to refuse
  void load(bool skip_other, const std::function<void(const Records &)> & learn) const;

private:
  MPI_Comm _comm;
  const std::string _path, _parameter;
  const Origin & _origin;
};
} // namespace poet
