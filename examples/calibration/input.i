# A pulse of strontium passes a column of sand with a cation exchanger. calibrate.py finds these
# two values from the strontium in the outflow. Those given here are its first guess.
log_k = 0.7          # of SrX2, for chemistry.pqi
dispersivity = 0.02  # m

[Mesh]
  [column]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 30
    xmax = 0.3
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
  []
  [Zones]
    [sand]
      porosity = 0.36
      solution = 1
      exchange = 1
    []
  []
  [Flow]
    model = uniform
    darcy_velocity = '1e-6 0 0'
  []
  [Boundaries]
    [inlet]
      boundary = left
      times = '0 ${units 30 h -> s}'
      solution = '2 1'
    []
  []
  [Transport]
    longitudinal_dispersivity = ${dispersivity}
  []
  [Observations]
    [outlet]
      point = '0.3 0 0'
      fields = 'Sr'
    []
  []
[]

[Executioner]
  type = Transient
  dt = 3600
  num_steps = 192
[]

[Outputs]
  csv = true
[]
