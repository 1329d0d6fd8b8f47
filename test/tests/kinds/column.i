# Water moves half a cell in a step. Solution 2 displaces solution 1; each test gives the chemistry.
[Mesh]
  type = GeneratedMesh
  dim = 1
  nx = 80
  xmax = 8
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
  []
  [Zones]
    [sand]
      porosity = 0.25
      solution = 1
    []
  []
  [Flow]
    model = uniform
    darcy_velocity = '1.25e-6 0 0'
  []
  [Boundaries]
    [inlet]
      boundary = left
      solution = 2
    []
  []
  [Snapshots]
    interval = 25
  []
[]

[Executioner]
  type = Transient
  dt = 1e4
  num_steps = 150
[]

[Outputs]
  csv = true
[]
