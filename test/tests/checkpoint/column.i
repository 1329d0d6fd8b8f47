# Water with bromide enters a column of four cells, and moves by one cell a step.
# test_safety.py writes its chemistry.
[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 4
    xmax = 4
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = column.pqi
  []
  [Zones]
    [rock]
      porosity = 0.5
      solution = 1
      kinetics = 1
    []
  []
  [Flow]
    model = uniform
    darcy_velocity = '0.05 0 0'
  []
  [Boundaries]
    [inlet]
      boundary = left
      solution = 2
    []
  []
  [Cache]
    memory_per_rank = 4
  []
  [Snapshots]
    interval = 1
  []
[]

[Executioner]
  type = Transient
  dt = 10
  num_steps = 4
[]

[Outputs]
  csv = true
[]
