# A salt dissolves in still water, at a temperature that a parent or a test sets

[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 8
  []
[]

[AuxVariables]
  [T]
    initial_condition = 298.15
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
  []
  [Zones]
    [rock]
      porosity = 0.3
      solution = 1
      kinetics = 1
    []
  []
  [Multiphysics]
    temperature = T
  []
[]

[Executioner]
  type = Transient
  dt = 4000
  num_steps = 4
[]

[Outputs]
  csv = true
[]
