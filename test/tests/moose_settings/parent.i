# Runs salt.i, and solves nothing itself

[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 1
  []
[]

[Problem]
  solve = false
[]

[MultiApps]
  [salt]
    type = FullSolveMultiApp
    input_files = salt.i
  []
[]

[Executioner]
  type = Transient
  dt = 4000
  num_steps = 3
[]
