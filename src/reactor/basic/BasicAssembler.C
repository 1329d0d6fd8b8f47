#include "reactor/basic/BasicGraph.h"

#include <algorithm>
#include <set>

namespace poet::basic
{
namespace
{
bool
hasOperands(Op op)
{
  return op < Op::Jump;
}

/// The blocks that can be reached. Only the jumps that close loops go backward in this order.
std::vector<int>
flowOrder(const std::vector<CodeBlock> & blocks)
{
  std::vector<int> order, path{0};
  std::vector<bool> seen(blocks.size());
  const auto enter = [&](int block)
  {
    if (block < 0 || seen[block])
      return false;
    seen[block] = true;
    path.push_back(block);
    return true;
  };
  while (!path.empty())
    if (const CodeBlock & block = blocks[path.back()]; !enter(block.taken) && !enter(block.next))
    {
      order.push_back(path.back());
      path.pop_back();
    }
  std::reverse(order.begin(), order.end());
  return order;
}

/// Passes backward over a block. Gives the instructions that matter, if `live` is read after it.
std::vector<Instruction>
neededCode(const CodeBlock & block, const Registers & registers, std::set<int> & live)
{
  std::vector<Instruction> needed;
  for (auto i = block.code.size(); i-- > 0;)
  {
    Instruction instruction = block.code[i];
    if (writesRegister(instruction.op) && !live.erase(instruction.to))
    {
      // A power can fail even if nothing reads it
      const auto exponent = registers.value(instruction.b);
      if (instruction.op != Op::Power || (exponent && powerDefined(-1, *exponent)))
        continue;
      instruction.op = Op::RequirePower;
    }
    if (hasOperands(instruction.op))
      for (const int operand : {instruction.a, instruction.b})
        if (!registers.fixed(operand))
          live.insert(operand);
    needed.push_back(instruction);
  }
  std::reverse(needed.begin(), needed.end());
  return needed;
}

void
dropUnread(FlowGraph & graph, const std::vector<int> & order)
{
  std::vector<std::set<int>> live_before(graph.blocks.size());
  std::vector<std::vector<Instruction>> needed(graph.blocks.size());
  for (bool changed = true; changed;)
  {
    changed = false;
    for (auto index = order.rbegin(); index != order.rend(); ++index)
    {
      const CodeBlock & block = graph.blocks[*index];
      std::set<int> live;
      for (const int successor : {block.next, block.taken})
        if (successor >= 0)
          live.insert(live_before[successor].begin(), live_before[successor].end());
      needed[*index] = neededCode(block, graph.registers, live);
      changed |= live != live_before[*index];
      live_before[*index] = std::move(live);
    }
  }
  for (const int index : order)
    graph.blocks[index].code = std::move(needed[index]);
}

/// Leads jumps past empty blocks. True if a choice has become idle, and was dropped.
bool
shortenJumps(std::vector<CodeBlock> & blocks, const std::vector<int> & order)
{
  bool dropped = false;
  for (auto index = order.rbegin(); index != order.rend(); ++index)
  {
    CodeBlock & block = blocks[*index];
    // One step is enough, as later blocks have been shortened before
    for (int * successor : {&block.next, &block.taken})
      if (*successor >= 0 && blocks[*successor].code.empty())
        *successor = blocks[*successor].next;
    if (block.taken >= 0 && block.taken == block.next)
    {
      block.code.pop_back();
      block.taken = -1;
      dropped = true;
    }
  }
  return dropped;
}

/**
 * A loop is charged with the statements that it spans.
 * @param position  of each block among all statements
 */
Bytecode
layOut(const std::vector<CodeBlock> & blocks, const std::vector<int> & position)
{
  Bytecode result;
  auto & code = result.code;
  const std::vector<int> order = flowOrder(blocks);
  std::vector<int> start(blocks.size(), -1);
  for (std::size_t i = 0; i < order.size(); ++i)
  {
    const CodeBlock & block = blocks[order[i]];
    start[order[i]] = static_cast<int>(code.size());
    for (const int successor : {block.next, block.taken})
      if (successor >= 0 && start[successor] >= 0)
        code.push_back(
            {Op::Count, 0, false, std::abs(position[order[i]] - position[successor]) + 1});
    code.insert(code.end(), block.code.begin(), block.code.end());
    if (block.taken >= 0)
      code.back().to = block.taken;
    if (block.next >= 0 && (i + 1 == order.size() || block.next != order[i + 1]))
      code.push_back({Op::Jump, 0, false, block.next});
  }
  for (auto & instruction : code)
    if (instruction.op >= Op::JumpIf && instruction.op <= Op::Jump)
      instruction.to = start[instruction.to];
  return result;
}

void
markWatched(std::vector<Instruction> & code, const Registers & registers)
{
  std::vector<bool> varies(registers.size());
  for (int i = 0; i < registers.size(); ++i)
    varies[i] = registers.quantity(i).has_value();
  bool memory_varies = false;
  for (bool changed = true; changed;)
  {
    changed = false;
    for (auto & instruction : code)
    {
      const Op op = instruction.op;
      if (instruction.watched || !hasOperands(op) ||
          !(op == Op::Load ? memory_varies : varies[instruction.a] || varies[instruction.b]))
        continue;
      instruction.watched = changed = true;
      memory_varies |= op == Op::Store;
      if (writesRegister(op) && (!isStepwise(op) || instruction.relation & Deferred))
        varies[instruction.to] = true;
    }
  }
}

/// Changes the last bits, so it spares counters, whose powers may be compared or truncated
void
simplifyPower(Instruction & instruction, Registers & registers)
{
  if (instruction.op != Op::Power || !instruction.watched)
    return;
  const std::optional<double> exponent = registers.value(instruction.b);
  if (exponent == -1.0)
    instruction = {Op::Divide, 0, true, instruction.to, registers.constant(1), instruction.a};
  else if (exponent == 0.5 || exponent == 1.0 || exponent == 2.0)
  {
    instruction.op = exponent == 0.5 ? Op::HalfPower : exponent == 1.0 ? Op::Move : Op::Square;
    instruction.b = instruction.a;
  }
}

/// Keeps the registers that are used, the inputs first
void
renumber(Bytecode & result, const Registers & registers)
{
  std::vector<int> numbers(registers.size(), -1);
  const auto number = [&](int index)
  {
    if (numbers[index] < 0)
    {
      numbers[index] = static_cast<int>(result.registers.size());
      result.registers.push_back(registers.value(index).value_or(0));
      if (registers.quantity(index))
        result.inputs.push_back(*registers.quantity(index));
    }
    return numbers[index];
  };
  for (const auto & instruction : result.code)
    for (const int operand : {instruction.a, instruction.b})
      if (hasOperands(instruction.op) && registers.quantity(operand))
        number(operand);

  result.only_compared.assign(result.inputs.size(), true);
  for (auto & instruction : result.code)
  {
    const Op op = instruction.op;
    if (!hasOperands(op))
      continue;
    for (auto * operand : {&instruction.a, &instruction.b})
    {
      const bool input = registers.quantity(*operand).has_value();
      *operand = number(*operand);
      if (input && op != Op::Compare && op != Op::JumpIf && op != Op::JumpUnless)
        result.only_compared[*operand] = false;
    }
    if (writesRegister(op))
      instruction.to = number(instruction.to);
  }
}
} // namespace

Bytecode
assemble(FlowGraph graph)
{
  std::vector<int> order = flowOrder(graph.blocks), position(graph.blocks.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    position[order[i]] = static_cast<int>(i);
  for (bool again = true; again; order = flowOrder(graph.blocks))
  {
    dropUnread(graph, order);
    again = shortenJumps(graph.blocks, order);
  }

  Bytecode result = layOut(graph.blocks, position);
  markWatched(result.code, graph.registers);
  for (auto & instruction : result.code)
    simplifyPower(instruction, graph.registers);
  renumber(result, graph.registers);
  result.memory = std::move(graph.memory);
  return result;
}
} // namespace poet::basic
