#include "reactor/basic/Basic.h"

#include "reactor/basic/BasicMachine.h"

namespace poet
{
Basic::Basic(const std::vector<BasicSource> & sources, const BasicContext & context)
  : _machine(std::make_unique<basic::Machine>(
        basic::assemble(basic::compileGraph(sources, context)), sources))
{
}

Basic::Basic(const Basic & other) : _machine(std::make_unique<basic::Machine>(*other._machine)) {}

Basic::Basic(Basic && other) noexcept = default;

Basic &
Basic::operator=(Basic other) noexcept
{
  _machine = std::move(other._machine);
  return *this;
}

Basic::~Basic() = default;

const std::vector<Quantity> &
Basic::inputs() const
{
  return _machine->bytecode().inputs;
}

bool
Basic::onlyCompared(std::size_t input) const
{
  return _machine->bytecode().only_compared[input];
}

Basic::Status
Basic::run(const double * inputs, bool record)
{
  return _machine->run(inputs, record);
}

const std::string &
Basic::culprit() const
{
  return _machine->culprit();
}

double
Basic::saved(std::size_t program) const
{
  return _machine->result(program).saved.value;
}

const std::vector<double> &
Basic::punched(std::size_t program) const
{
  return _machine->result(program).punched;
}

std::uint64_t
Basic::branches() const
{
  return _machine->branches();
}

void
Basic::savedGradient(std::size_t program, double * by_input)
{
  _machine->gradient(_machine->result(program).saved, by_input);
}

std::size_t
Basic::margins() const
{
  return _machine->margins().size();
}

double
Basic::margin(std::size_t i) const
{
  return _machine->margins()[i].value;
}

void
Basic::marginGradient(std::size_t i, double * by_input)
{
  _machine->gradient(_machine->margins()[i], by_input);
}
} // namespace poet
