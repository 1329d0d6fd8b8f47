#pragma once

#include "reactor/basic/BasicGraph.h"
#include "reactor/basic/BasicSyntax.h"

namespace poet::basic
{
/// The value of a text expression. Texts exist only while a program is compiled.
struct TextValue
{
  std::string text;
  /// If not empty, the function whose result only PHREEQC knows; `text` is then its argument
  std::string unknown;

  bool operator<(const TextValue & other) const
  {
    return std::tie(text, unknown) < std::tie(other.text, other.unknown);
  }
};

/// A loop, a subroutine or a call that has been entered and not yet left
struct Frame
{
  Statement::Kind kind = Statement::Kind::Gosub;
  int statement = 0;       ///< that entered it
  int exit = -1;           ///< the statement after a WHILE loop
  int unit = 0, datum = 0; ///< of the caller

  bool operator<(const Frame & other) const
  {
    return std::tie(kind, statement, exit, unit, datum) <
           std::tie(other.kind, other.statement, other.exit, other.unit, other.datum);
  }
};

/// A variable's parsed program and its number there
using VariableId = std::pair<int, int>;

/**
 * A point of a run, with all that must be known there. A statement is compiled once for each
 * situation in which it can be reached.
 */
struct Situation
{
  int source = 0;    ///< the program that runs
  int unit = 0;      ///< the parsed program: the source's own, or one that it calls
  int statement = 0; ///< -1 before the first
  int datum = 0;     ///< the next for READ
  std::vector<Frame> frames;
  std::map<VariableId, std::vector<int>> extents;        ///< of arrays
  std::map<std::pair<VariableId, int>, TextValue> texts; ///< by element; -1 if not in an array
  std::map<int, int> pinned; ///< those of `Holdings` that must not be merged

  bool operator<(const Situation & other) const
  {
    const auto all = [](const Situation & s)
    {
      return std::tie(
          s.source, s.unit, s.statement, s.datum, s.pinned, s.frames, s.extents, s.texts);
    };
    return all(*this) < all(other);
  }
};

/**
 * By a variable's own register, the constant or input that it is known to hold, or else that own
 * register. A variable that is missing has its initial value.
 */
using Holdings = std::map<int, int>;

/// Turns expressions into instructions, and folds what is constant. Numbers are given as registers.
class Emitter
{
protected:
  /// Thrown where PHREEQC is certain to raise an error
  struct CertainError
  {
  };
  /// Thrown for an expression that has to be constant and is not
  struct NotConstant
  {
    const Expression * expression;
  };

  Emitter(const std::vector<BasicSource> & sources, const BasicContext & context);

  int evaluate(const Expression & expression);
  double known(const Expression & expression);
  TextValue evaluateText(const Expression & expression);
  std::string knownText(const Expression & expression);

  int constant(double value) { return _graph.registers.constant(value); }
  void emit(Op op, int a, int b) { _block.code.push_back({op, 0, false, 0, a, b}); }
  int compute(Op op, int a, int b, std::uint8_t relation = 0);

  /// The own register of a variable of the running unit
  int home(int variable);
  /// Those of a value of PUT, and of whether it exists
  std::pair<int, int> storedHomes(const std::vector<Expression> & operands, std::size_t first);
  int newHome(double initial);
  int read(int home) const;
  void write(int home, int value);
  void assign(const Expression & variable, const Expression & value);
  void dimension(const Expression & variable, const std::vector<int> & extents);

  /// @param construct  completes "... uses "
  [[noreturn]] void refuse(const std::string & construct) const;

  const std::vector<BasicSource> & _sources;
  const BasicContext & _context;
  std::vector<ParsedProgram> _units; ///< the sources, then the callable programs
  FlowGraph _graph;
  std::map<int, int> _initial; ///< by a variable's own register, the constant that it starts with
  std::map<VariableId, int> _homes;

  // Of the statement being compiled
  Situation _situation;
  Holdings _holdings;
  CodeBlock _block;

private:
  int operation(const Expression & expression);
  int logical(Op op, int a, int b);
  /// The instruction of this block that gives a register, if it is a condition that is 0 or 1
  Instruction * condition(int result);
  int function(const Expression & expression);
  int textMeasure(const Expression & expression);
  std::string textFunction(const Expression & expression);
  int quantity(const Quantity & quantity);
  int cell(const Expression & expression);
  int parameter(int number);
  void requireIndex(int index, int extent);
  /// The place of a variable within its array, or -1 if it has no subscripts
  int element(const Expression & variable);
  std::pair<VariableId, int> textElement(const Expression & variable);
  int arrayStart(int variable);

  std::map<std::string, std::pair<int, int>> _stored;
  std::map<std::pair<VariableId, std::vector<int>>, int> _arrays; ///< where they start in memory
  std::vector<int> _parameters; ///< where those of each source start in memory
};
} // namespace poet::basic
