// Follows every path through the programs, and makes a block for each statement in each situation.
// Where paths meet, a variable stays constant only if it has the same value on all of them; blocks
// are compiled again until nothing changes.

#include "reactor/basic/BasicEmitter.h"

#include "model/Text.h"

#include <algorithm>
#include <limits>
#include <set>

namespace poet::basic
{
namespace
{
constexpr std::size_t max_blocks = 50000, max_frames = 64;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
/// PHREEQC's result of CALC_VALUE for a name that is not defined
constexpr double missing_value = -9999.999;

class PathCompiler : Emitter
{
public:
  using Kind = Statement::Kind;

  PathCompiler(const std::vector<BasicSource> & sources, const BasicContext & context)
    : Emitter(sources, context), _saved(newHome(not_a_number))
  {
    // Room for all callable programs, so that parsing one moves no other
    _units.reserve(_units.size() + context.callable.size());
    for (std::size_t unit = 0; unit < _units.size(); ++unit)
      addHomes(static_cast<int>(unit));
  }

  FlowGraph compile()
  {
    while (!followAllPaths())
      ;
    for (const auto & [home, value] : _initial)
      _graph.blocks[0].code.push_back({Op::Move, 0, false, home, value, value});
    return std::move(_graph);
  }

private:
  /// The start of a block
  struct Entry
  {
    const Situation * situation = nullptr;
    Holdings holdings;
  };

  /// False if more variables had to be pinned, which needs a new start
  bool followAllPaths()
  {
    _graph.blocks.assign(1, {});
    _entries.assign(1, {});
    _blocks.clear();
    _pending.clear();
    _situation = {};
    _holdings.clear();
    const int first = reach(-1);
    _graph.blocks[0].next = first;
    while (!_pending.empty())
    {
      const int index = _pending.extract(_pending.begin()).value();
      _situation = *_entries[index].situation;
      _holdings = _entries[index].holdings;
      _block = {};
      try
      {
        compileBlock();
      }
      catch (const CertainError &)
      {
        _block = {{{Op::Fail}}};
      }
      catch (const NotConstant & error)
      {
        if (!pin(*error.expression))
          refuse("a name, subscript or line number that depends on the cell");
        return false;
      }
      _graph.blocks[index] = std::move(_block);
    }
    return true;
  }

  /// Keeps paths apart by the variables that an expression depends on. False if they all are.
  bool pin(const Expression & expression)
  {
    bool added = false;
    for (const auto & operand : expression.operands)
      added |= pin(operand);
    if (expression.kind != Expression::Kind::Variable ||
        !_pinned.insert(home(expression.variable)).second)
      return added;
    for (const auto & statement : unit().statements)
      if ((statement.kind == Kind::Assign || statement.kind == Kind::For) &&
          statement.operands[0].variable == expression.variable)
        for (const auto & operand : statement.operands)
          pin(operand);
    return true;
  }

  /// The block of a statement in the present situation
  int reach(int statement)
  {
    Situation situation = _situation;
    situation.statement = statement;
    situation.pinned.clear();
    for (const int home : _pinned)
      situation.pinned[home] = read(home);
    const auto [known, added] = _blocks.emplace(std::move(situation), _entries.size());
    const int index = known->second;
    if (added)
    {
      if (_entries.size() > max_blocks)
        refuse("a loop over too many names or subscripts");
      _entries.push_back({&known->first, _holdings});
      _graph.blocks.emplace_back();
    }
    if (added || merge(_entries[index].holdings))
      _pending.insert(index);
    return index;
  }

  /// Forgets what the present path does not confirm. True if that is anything.
  bool merge(Holdings & holdings) const
  {
    for (const auto & [home, held] : _holdings)
      holdings.emplace(home, _initial.at(home));
    bool changed = false;
    for (auto & [home, held] : holdings)
      if (held != home && held != read(home))
      {
        held = home;
        changed = true;
      }
    return changed;
  }

  const ParsedProgram & unit() const { return _units[_situation.unit]; }
  int following() const { return _situation.statement + 1; }
  void goTo(int statement) { _block.next = reach(statement); }

  void addHomes(int unit)
  {
    for (int variable = 0; variable < _units[unit].variables; ++variable)
      _homes[{unit, variable}] = newHome(0);
  }

  /// Ends the block with a choice. Each of `yes` and `no` gives a block, and may change the frames.
  template <typename Yes, typename No>
  void branch(const Expression & condition, Yes yes, No no)
  {
    const int value = evaluate(condition);
    if (const auto decided = _graph.registers.value(value))
    {
      _block.next = *decided != 0 ? yes() : no();
      return;
    }
    auto & code = _block.code;
    if (!code.empty() && code.back().op == Op::Compare && code.back().to == value)
      code.back().op = Op::JumpUnless;
    else
      code.push_back({Op::JumpIf, Equal, false, 0, value, constant(0)});
    const auto frames = _situation.frames;
    _block.next = yes();
    _situation.frames = frames;
    _block.taken = no();
  }

  /// As reach(), for the end of a loop that may be missing
  int reachExit(int statement)
  {
    if (statement >= 0)
      return reach(statement);
    refuse("a loop without an end");
  }

  void push(const Frame & frame)
  {
    if (_situation.frames.size() >= max_frames)
      refuse("recursion, or loops that are entered again and again without an end,");
    _situation.frames.push_back(frame);
  }

  /// Leaves inner loops until the last frame is one that is `wanted`
  template <typename Wanted>
  Frame & unwind(Wanted wanted)
  {
    auto & frames = _situation.frames;
    for (; !frames.empty() && frames.back().kind != Kind::Call; frames.pop_back())
      if (wanted(frames.back()))
        return frames.back();
      else if (frames.back().kind == Kind::Gosub)
        break;
    throw CertainError{};
  }
  Frame & unwindTo(Kind kind)
  {
    return unwind([&](const Frame & frame) { return frame.kind == kind; });
  }

  const ParsedProgram::Line & line(const Expression & number)
  {
    const auto found = unit().lines.find(toInteger(known(number)));
    if (found == unit().lines.end())
      throw CertainError{};
    return found->second;
  }

  void compileBlock()
  {
    if (_situation.statement < 0)
      return startUnit();
    const Statement & statement = unit().statements[_situation.statement];
    const auto & operands = statement.operands;
    switch (statement.kind)
    {
      case Kind::If:
        return branch(
            operands[0],
            [&] { return reach(following()); },
            [&] { return reach(statement.target < 0 ? following() : statement.target); });
      case Kind::Jump:
        return goTo(statement.target);
      case Kind::Goto:
        return goTo(line(operands[0]).statement);
      case Kind::Return:
        return returnFromGosub();
      case Kind::For:
        return enterFor(statement);
      case Kind::Next:
        return repeatFor(statement);
      case Kind::WhileTest:
        return branch(
            operands[0], [&] { return reach(following()); }, [&] { return leaveWhile(); });
      case Kind::Wend:
        return repeatWhile(statement);
      case Kind::Call:
        return call(statement);
      case Kind::End:
        return endUnit();
      case Kind::Fail:
        throw CertainError{};
      case Kind::Unsupported:
        refuse(operands[0].name);
      default:
        simpleStatement(statement);
        goTo(following());
    }
  }

  /// Those that go on to the next
  void simpleStatement(const Statement & statement)
  {
    const auto & operands = statement.operands;
    switch (statement.kind)
    {
      case Kind::Assign:
        return assign(operands[0], operands[1]);
      case Kind::Gosub:
      case Kind::While:
        return push({statement.kind, _situation.statement, statement.target});
      case Kind::Dim:
        return declare(operands[0]);
      case Kind::Erase:
        forget(operands[0].variable);
        return write(home(operands[0].variable), constant(0));
      case Kind::Read:
        return readDatum(operands[0]);
      case Kind::Restore:
        _situation.datum = operands.empty() ? 0 : line(operands[0]).datum;
        return;
      case Kind::Put:
      {
        const auto [value, exists] = storedHomes(operands, 1);
        write(value, evaluate(operands[0]));
        return write(exists, constant(1));
      }
      case Kind::Save:
        return write(_saved, evaluate(operands[0]));
      default:
        return punch(operands[0]);
    }
  }

  void punch(const Expression & value)
  {
    if (value.kind == Expression::Kind::Function && value.name == "NO_NEWLINE$")
      return;
    const int result = value.text ? constant(not_a_number) : evaluate(value);
    emit(Op::Punch, result, result);
  }

  void declare(const Expression & array)
  {
    std::vector<int> extents;
    for (const auto & highest : array.operands)
    {
      const double extent = known(highest) + 1;
      if (!(extent >= 1))
        throw CertainError{};
      extents.push_back(static_cast<int>(std::min(extent, 1e9)));
    }
    dimension(array, extents);
  }

  void readDatum(const Expression & variable)
  {
    const auto datum = static_cast<std::size_t>(_situation.datum++);
    if (datum >= unit().data.size() || unit().data[datum].text != variable.text)
      throw CertainError{};
    assign(variable, unit().data[datum]);
  }

  void forget(int variable)
  {
    const VariableId id{_situation.unit, variable};
    auto & texts = _situation.texts;
    texts.erase(texts.lower_bound({id, -1}),
                texts.upper_bound({id, std::numeric_limits<int>::max()}));
    _situation.extents.erase(id);
    _holdings.erase(home(variable));
  }

  void returnFromGosub()
  {
    const int exit = unwindTo(Kind::Gosub).exit;
    _situation.frames.pop_back();
    goTo(exit);
  }

  /// Whether the counter of a FOR statement has passed its limit, or with `within` has not
  Expression limitTest(const Statement & loop, bool within)
  {
    const Expression &counter = loop.operands[0], &limit = loop.operands[1],
                     &step = loop.operands[2];
    const auto upward = Expression::comparison(within ? Less | Equal : Greater, counter, limit);
    const auto downward = Expression::comparison(within ? Greater | Equal : Less, counter, limit);
    const std::optional<double> known_step = _graph.registers.value(evaluate(step));
    if (known_step > 0.0 || (known_step && *known_step < 0))
      return *known_step > 0 ? upward : downward;
    const auto stepIs = [&](unsigned relation)
    { return Expression::comparison(relation, step, Expression::constant(0)); };
    const Op inner = within ? Op::Or : Op::And, outer = within ? Op::And : Op::Or;
    return Expression::operation(
        outer,
        Expression::operation(inner, stepIs(within ? Less : Greater | Equal), upward),
        Expression::operation(inner, stepIs(within ? Greater : Less | Equal), downward));
  }

  void enterFor(const Statement & loop)
  {
    // A loop has only one limit and one step
    for (const auto & frame : _situation.frames)
      if (frame.kind == Kind::For && frame.unit == _situation.unit &&
          frame.statement == _situation.statement)
        refuse("a FOR loop that starts again before it has ended");
    branch(
        limitTest(loop, false),
        [&] { return reachExit(loop.target); },
        [&]
        {
          push({Kind::For, _situation.statement, -1, _situation.unit});
          return reach(following());
        });
  }

  void repeatFor(const Statement & next)
  {
    const auto isNamed = [&](const Frame & frame)
    {
      return frame.kind == Kind::For &&
             (next.operands.empty() ||
              next.operands[0].variable == unit().statements[frame.statement].operands[0].variable);
    };
    const int start = unwind(isNamed).statement;
    const Statement & loop = unit().statements[start];
    assign(loop.operands[0], Expression::operation(Op::Add, loop.operands[0], loop.operands[2]));
    branch(
        limitTest(loop, true),
        [&] { return reach(start + 1); },
        [&]
        {
          _situation.frames.pop_back();
          return reach(following());
        });
  }

  int leaveWhile()
  {
    const int exit = _situation.frames.back().exit;
    _situation.frames.pop_back();
    return reachExit(exit);
  }

  void repeatWhile(const Statement & wend)
  {
    Frame & frame = unwindTo(Kind::While);
    frame.exit = following();
    const int test = frame.statement + 1;
    branch(
        wend.operands[0], [&] { return leaveWhile(); }, [&] { return reach(test); });
  }

  /// The unit of a CALCULATE_VALUES, or -1
  int callable(const std::string & name)
  {
    const auto [known, added] = _callable.emplace(lowerCase(name), -1);
    if (added)
      for (const auto & [defined, text] : _context.callable)
        if (lowerCase(defined) == known->first)
        {
          known->second = static_cast<int>(_units.size());
          _units.push_back(parseProgram("CALCULATE_VALUES " + defined, text));
          addHomes(known->second);
        }
    return known->second;
  }

  void call(const Statement & statement)
  {
    const int callee = callable(knownText(statement.operands[1]));
    if (callee < 0)
    {
      write(home(statement.operands[0].variable), constant(missing_value));
      return goTo(following());
    }
    push({Kind::Call, _situation.statement, -1, _situation.unit, _situation.datum});
    for (const auto & frame : _situation.frames)
      if (frame.kind == Kind::Call && frame.unit == callee)
        refuse("CALC_VALUE to call itself");
    _situation.unit = callee;
    _situation.datum = 0;
    goTo(-1);
  }

  void startUnit()
  {
    if (_situation.source == static_cast<int>(_sources.size()))
      return _block.code.push_back({Op::Stop});
    const int zero = constant(0);
    for (int variable = 0; variable < unit().variables; ++variable)
      _block.code.push_back({Op::Move, 0, false, home(variable), zero, zero});
    if (_situation.frames.empty())
      write(_saved, constant(not_a_number));
    goTo(0);
  }

  void endUnit()
  {
    for (int variable = 0; variable < unit().variables; ++variable)
      forget(variable);
    auto & frames = _situation.frames;
    while (!frames.empty() && frames.back().kind != Kind::Call)
      frames.pop_back();
    // A called program SAVEs into the same place as its caller
    const int saved = read(_saved);
    if (frames.empty())
    {
      emit(
          _sources[_situation.source].reactant.empty() ? Op::Finish : Op::FinishRate, saved, saved);
      _holdings[_saved] = _saved;
      _situation.unit = ++_situation.source;
      _situation.datum = 0;
      return goTo(-1);
    }
    const Frame caller = frames.back();
    frames.pop_back();
    _situation.unit = caller.unit;
    _situation.datum = caller.datum;
    emit(Op::RequireNumber, saved, saved);
    write(home(unit().statements[caller.statement].operands[0].variable), saved);
    goTo(caller.statement + 1);
  }

  const int _saved;      ///< the own register of SAVE
  std::set<int> _pinned; ///< own registers
  std::map<std::string, int> _callable;
  std::map<Situation, int> _blocks;
  std::vector<Entry> _entries; ///< for each block
  std::set<int> _pending;
};
} // namespace

FlowGraph
compileGraph(const std::vector<BasicSource> & sources, const BasicContext & context)
{
  return PathCompiler(sources, context).compile();
}
} // namespace poet::basic
