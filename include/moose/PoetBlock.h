#pragma once

#include "model/Syntax.h"

#include "GeneralUserObject.h"

class Action;
class PoetRun;

/**
 * A UserObject that holds one block of POET's settings. [ReactiveTransport] adds one for each of
 * its blocks, and a user may write them out under [UserObjects] instead. PoetRun collects
 * them all; those that do no more than hold settings are never executed.
 */
class PoetBlock : public GeneralUserObject
{
public:
  /// Those of every block, and the ones that are `own` to this
  static InputParameters validParams(const InputParameters & own);
  /// @param block  null for one that the engine does not know
  PoetBlock(const InputParameters & parameters, const poet::BlockSyntax * block);

  void initialize() override {}
  void execute() override {}
  void finalize() override {}

  const poet::BlockSyntax * block() const { return _block; }
  /// As the engine's errors name it, such as "ReactiveTransport/Zones/rock"
  const std::string & path() const { return _path; }

  /// Checks the user's values and stores them. Returns every fault.
  std::vector<poet::Error> fill(poet::Settings & settings) const;

  /// Where the input sets a parameter, which for a user object is not under path()
  std::string writtenPath(const std::string & parameter) const;
  /// "file:line: (path):" of a parameter, or of the block if the user did not give that parameter
  std::string place(const std::string & parameter) const;
  /// Ends the run with a fault at place()
  [[noreturn]] void refuse(const std::string & parameter, const std::string & message) const;

protected:
  /// Once all UserObjects exist
  PoetRun & run() const;

private:
  /// The parameters that know their lines: the action's, if one added this object
  const InputParameters & written() const;

  const poet::BlockSyntax * const _block;
  const Action * const _action;
  const std::string _item, _path;
};

namespace poet
{
/// A problem's PoetBlock objects, in the order in which they were added
std::vector<PoetBlock *> blocksOf(const FEProblemBase & problem);
/// The values of all blocks. Reports their errors.
Settings collectSettings(const FEProblemBase & problem);
/// Ends the run with the engine's errors, each at the user's line
[[noreturn]] void reportErrors(const FEProblemBase & problem, const std::vector<Error> & errors);
} // namespace poet
