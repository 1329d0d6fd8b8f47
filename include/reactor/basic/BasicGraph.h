#pragma once

#include "reactor/basic/Basic.h"
#include "reactor/basic/BasicOperations.h"

#include <tuple>

namespace poet::basic
{
/// The registers of the programs being compiled. Equal constants and equal inputs share one.
class Registers
{
public:
  int constant(double value);
  int input(const Quantity & quantity);
  /// One that instructions write
  int variable();

  int size() const { return static_cast<int>(_entries.size()); }
  const std::optional<double> & value(int index) const { return _entries[index].value; }
  const std::optional<Quantity> & quantity(int index) const { return _entries[index].quantity; }
  /// Whether it keeps its value during a run
  bool fixed(int index) const { return value(index) || quantity(index); }

private:
  struct Entry
  {
    std::optional<double> value;
    std::optional<Quantity> quantity;
  };
  std::vector<Entry> _entries;
  std::map<std::uint64_t, int> _constants; ///< by their bits
  std::map<std::tuple<std::string, std::vector<std::string>, std::vector<int>>, int> _inputs;
};

/// Instructions that run in a row. If the last is JumpIf or JumpUnless, it goes to `taken`.
struct CodeBlock
{
  std::vector<Instruction> code;
  int next = -1, taken = -1; ///< -1 if there is none
};

/// All programs, with the flow between their statements. A run starts at the first block.
struct FlowGraph
{
  std::vector<CodeBlock> blocks;
  Registers registers;
  std::vector<double> memory; ///< arrays, and tables of parameters
};

/// What the machine runs
struct Bytecode
{
  std::vector<Instruction> code;
  std::vector<double> registers; ///< the inputs come first; the constants have their values
  std::vector<double> memory;
  std::vector<Quantity> inputs;
  std::vector<bool> only_compared; ///< for each input
};

/// Does now all that does not depend on the cell. @throws BasicUnsupported
FlowGraph compileGraph(const std::vector<BasicSource> & sources, const BasicContext & context);

/// Drops what has no effect, simplifies powers, and lays the blocks out in a row
Bytecode assemble(FlowGraph graph);
} // namespace poet::basic
