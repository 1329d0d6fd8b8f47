# Two zones with a rate each, and an exchanger. The Courant number is 1 and the diffusion number 3:
# round values, at which a count of substeps is about to change.
rate = 2e-9
far_rate = 1e-9
log_k = 0.9
sites = 0.002
inflow = 0.1
dispersivity = 0.15
porosity = 0.25
permeability = 1e-11

[Mesh]
  [column]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 10
    xmax = 1
    subdomain_ids = '0 0 0 0 0 0 0 1 1 1'
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
  []
  [Zones]
    [near]
      block = 0
      porosity = ${porosity}
      permeability = ${permeability}
      solution = 1
      exchange = 1
      kinetics = 1
    []
    [far]
      block = 1
      porosity = ${porosity}
      permeability = ${permeability}
      solution = 1
      exchange = 1
      kinetics = 2
    []
  []
  [Flow]
    model = darcy
    viscosity = 1e-3
  []
  [Boundaries]
    [inlet]
      boundary = left
      pressure = 250
      solution = 2
    []
    [outlet]
      boundary = right
      pressure = 0
    []
  []
  [Transport]
    longitudinal_dispersivity = ${dispersivity}
  []
  [Observations]
    [outlet]
      point = '0.95 0 0'
      fields = 'Ca Sr'
    []
  []
[]

[Executioner]
  type = Transient
  dt = 1e4
  num_steps = 30
[]

[Outputs]
  csv = true
[]
