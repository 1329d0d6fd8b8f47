#pragma once

#include "moose/PoetBlock.h"

/// Gathers the elements' states, asks the cache, and has the rest solved on all ranks
class PoetChemistry : public PoetBlock
{
public:
  static InputParameters validParams();
  PoetChemistry(const InputParameters & parameters);

  void execute() override;
};
