#pragma once

#include "Action.h"

/// Refuses, before libMesh reads them, the mesh files that it would misread or crash on
class MeshFileCheckAction : public Action
{
public:
  static InputParameters validParams();
  MeshFileCheckAction(const InputParameters & parameters);

  void act() override;
};
