#pragma once

#include "DataIO.h"

#include <cstdint>
#include <string>
#include <vector>

class FEProblemBase;
class MooseApp;
class PoetRun;

namespace poet
{
/**
 * POET's part of MOOSE's checkpoints and backups. The main application is stored only for a
 * checkpoint, and writes POET's own beside MOOSE's. A sub-application is also stored in memory, on
 * every step, so its state goes into the stream. Every call is collective.
 */
class RunBackup
{
public:
  RunBackup(MooseApp & app, PoetRun & run, unsigned int checkpoints_kept)
    : _app(app), _run(run), _checkpoints_kept(checkpoints_kept)
  {
  }

  void store(std::ostream & stream);
  void load(std::istream & stream);

  /// Seals the checkpoint that MOOSE has written since the last call, if any
  void seal();
  void discardSealsAfter(std::int64_t step);

private:
  std::string checkpointFolder(const std::string & base, std::int64_t step) const;

  MooseApp & _app;
  PoetRun & _run;
  const unsigned int _checkpoints_kept;
  /// Where the checkpoint that awaits its seal may be, by each of MOOSE's Checkpoint outputs
  std::vector<std::string> _unsealed;
};

/// Stands in MOOSE's restartable data for the run, whose state is gathered only when it is stored
struct Restart
{
  const FEProblemBase * problem = nullptr;
};
} // namespace poet

template <>
void dataStore(std::ostream & stream, poet::Restart & restart, void * context);
template <>
void dataLoad(std::istream & stream, poet::Restart & restart, void * context);
