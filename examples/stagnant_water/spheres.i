# The column of input.i with diffusion into its aggregates: spheres, cut into five shells of equal
# thickness. A shell's exchange rate is the porosity times the diffusion coefficient times its outer
# area in a unit of volume, over the distance to the middle of the next shell outwards.

water = 0.1 # of the bulk volume
radius = 0.01
diffusion = 3e-10
rate = ${fparse 3 * water * diffusion / (5 * radius^2)}

[Mesh]
  [column]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 240
    xmax = 2
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
    output_units = mol_per_kgw
  []
  [Zones]
    [soil]
      porosity = 0.3
      solution = 1
      exchange = 1
    []
  []
  [Flow]
    model = uniform
    darcy_velocity = '${units 0.03 m/h -> m/s} 0 0'
  []
  [Boundaries]
    [inlet]
      boundary = left
      times = '0 18000'
      solution = '2 1'
    []
  []
  [Transport]
    longitudinal_dispersivity = 0.015
  []
  [Stagnant]
    [shell1]
      porosity = ${fparse water * (5^3 - 4^3) / 125}
      exchange_rate = ${fparse 2 * rate * 5^2}
      solution = 1
      exchange = 1
    []
    [shell2]
      porosity = ${fparse water * (4^3 - 3^3) / 125}
      exchange_rate = ${fparse rate * 4^2}
      exchanges_with = shell1
      solution = 1
      exchange = 1
    []
    [shell3]
      porosity = ${fparse water * (3^3 - 2^3) / 125}
      exchange_rate = ${fparse rate * 3^2}
      exchanges_with = shell2
      solution = 1
      exchange = 1
    []
    [shell4]
      porosity = ${fparse water * (2^3 - 1^3) / 125}
      exchange_rate = ${fparse rate * 2^2}
      exchanges_with = shell3
      solution = 1
      exchange = 1
    []
    [shell5]
      porosity = ${fparse water * (1^3 - 0^3) / 125}
      exchange_rate = ${fparse rate * 1^2}
      exchanges_with = shell4
      solution = 1
      exchange = 1
    []
  []
[]

[Executioner]
  type = Transient
  dt = 300
  num_steps = 180
[]
