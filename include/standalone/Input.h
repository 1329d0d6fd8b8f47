#pragma once

#include "model/Parameters.h"
#include "standalone/hit/Tree.h"

#include <mpi.h>

#include <map>
#include <string>
#include <vector>

namespace poet
{
/**
 * The user's input, the same on every rank. It fills declared parameters, collects the faults that
 * it meets, and finds what nobody asked for. Blocks are named by their path.
 */
class Input
{
public:
  /// Collective: rank 0 reads the files. Throws Error at the first fault of syntax.
  Input(MPI_Comm comm,
        const std::vector<std::string> & files,
        const std::vector<std::string> & assignments);

  /// Whether this block is there and active. From now on it counts as one that the host knows.
  bool has(const std::string & path);
  /// The active sub-blocks, where the user names them
  std::vector<std::string> items(const std::string & path);
  /// Leaves all in a block unread without calling it unknown, after a fault of the whole block
  void skip(const std::string & path);

  /// The user's values in a block, which need not be there
  Parameters::Source source(const std::string & path);
  void fill(const std::string & path, const Parameters & parameters);
  /**
   * A block's `type`, which must be one of `types`. After a fault it is empty.
   * @param implied  the type where none is given; empty if one must be
   */
  std::string typeOf(const std::string & path,
                     const std::vector<std::string> & types,
                     const std::string & implied = "");

  /// What "${expression}" would give in a parameter that the input sets. Throws Error.
  std::string evaluateAt(const std::string & parameter, const std::string & expression);
  /// After a fault that leaves open which variables are used
  void excuseVariables();

  void add(const Error & fault) { _faults.push_back(fault); }
  const std::vector<Error> & faults() const { return _faults; }
  /// The blocks that nobody has asked for, and likewise the parameters
  std::pair<std::vector<Error>, std::vector<Error>> unknown();

  /// The input's own files, and those that [Mesh] names
  const std::vector<std::string> & files() const { return _files; }

  /// What is active, as one plain input
  std::string text() const { return _root.text(); }
  /// "input.i:12: Block/parameter: message"
  std::string describe(const Error & fault);

private:
  struct Known
  {
    std::vector<std::string> fields, blocks;
    bool skipped = false;
  };

  void applyActive(hit::Block & block);
  hit::Block * activeBlock(const std::string & path);
  void findUnknown(hit::Block & block, std::vector<Error> & blocks, std::vector<Error> & fields);

  hit::Block _root;
  std::map<std::string, Known> _known;
  std::vector<Error> _faults;
  std::vector<std::string> _files;
};
} // namespace poet
