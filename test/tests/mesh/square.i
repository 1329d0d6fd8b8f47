# Read after ../input/tracer.i, with the mesh that exodus_sides.py writes
[Mesh]
  inactive = grid
  file = square_out.e
[]

[ReactiveTransport]
  Zones/rock/permeability = 1e-12
  Flow/model = darcy
  [Boundaries/inlet]
    boundary = 10
    pressure = 2e5
  []
  [Boundaries/outlet]
    boundary = 20
    pressure = 1e5
  []
[]
