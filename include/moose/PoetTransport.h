#pragma once

#include "moose/PoetBlock.h"

/// Solves the flow and moves the components
class PoetTransport : public PoetBlock
{
public:
  static InputParameters validParams();
  PoetTransport(const InputParameters & parameters);

  void execute() override;
};
