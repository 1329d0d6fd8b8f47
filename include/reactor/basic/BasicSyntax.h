#pragma once

#include "reactor/basic/BasicOperations.h"

#include <map>
#include <string>
#include <vector>

// A parsed program
namespace poet::basic
{
struct Expression
{
  enum class Kind
  {
    Number,
    String,     ///< `name` is its text
    Variable,   ///< with its subscripts as operands
    Operation,  ///< on numbers; Add and Compare also on texts
    Function,   ///< `name`, which the compiler evaluates
    Cell,       ///< `name`, a function of the cell
    Unsupported ///< a function that the parser refuses
  };
  Kind kind = Kind::Number;
  bool text = false; ///< whether its value is a text
  double number = 0;
  std::string name;
  int variable = -1;
  Op op = Op::Move;
  std::uint8_t relation = 0;
  std::vector<Expression> operands;

  static Expression constant(double number);
  static Expression scalar(int variable);
  static Expression operation(Op op, Expression a);
  static Expression operation(Op op, Expression a, Expression b);
  static Expression comparison(unsigned relation, Expression a, Expression b);
  /// To the nearest whole number, as for subscripts and line numbers
  static Expression rounded(Expression a);
};

/// The comments name the operands. `target` is the index of a statement, or -1 if there is none.
struct Statement
{
  enum class Kind
  {
    Assign,    ///< variable, value
    Call,      ///< variable, name: CALC_VALUE
    If,        ///< condition; goes to `target` if it is zero
    Jump,      ///< to `target`
    Goto,      ///< line number
    Gosub,     ///< notes that RETURN goes to `target`
    Return,    ///<
    For,       ///< the variables of counter, limit and step; `target` is past the loop
    Next,      ///< counter, if it is named
    While,     ///< enters a loop; `target` is past it
    WhileTest, ///< condition
    Wend,      ///< condition that ends the loop
    Dim,       ///< variable, with its highest subscripts
    Erase,     ///< variable
    Read,      ///< variable
    Restore,   ///< line number, if any
    Put,       ///< value, subscripts
    Save,      ///< value
    Punch,     ///< value
    End,
    Fail,       ///< an error, which PHREEQC reports only if it gets there
    Unsupported ///< an expression that says what
  };
  Kind kind = Kind::End;
  std::vector<Expression> operands;
  int target = -1;
  long line = 0;
};

struct ParsedProgram
{
  /// Where a line starts
  struct Line
  {
    int statement = 0, datum = 0;
  };

  std::string name;
  std::vector<Statement> statements; ///< the last is End
  std::vector<Expression> data;      ///< of all DATA statements
  std::map<long, Line> lines;
  int variables = 0;
};

/// @throws BasicUnsupported
ParsedProgram parseProgram(const std::string & name, const std::string & text);
} // namespace poet::basic
