# A well of radius 0.1 m injects bromide into a layer 2 m thick

[Mesh]
  coord_type = RZ
  [grid]
    type = GeneratedMeshGenerator
    dim = 2
    nx = 200
    xmin = 0.1
    xmax = 10.1
    ymax = 2
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
  []
  [Zones]
    [sand]
      porosity = 0.25
      permeability = 1e-11
      solution = 1
    []
  []
  [Flow]
    model = darcy
  []
  [Boundaries]
    [well]
      boundary = left
      rate = 1e-3
      solution = 2
    []
    [far]
      boundary = right
      pressure = 1e5
    []
  []
  [Transport]
    substeps = local
  []
[]

[Executioner]
  type = Transient
  dt = 1e4
  num_steps = 4
[]

[Outputs]
  csv = true
[]
