# Read after ../input/tracer.i, with the mesh and the field that shares.py writes
[Mesh]
  inactive = grid
[]

[ReactiveTransport]
  [Zones]
    [rock]
      field_file = shares_out.csv
      porosity_field = porosity
    []
  []
[]

[Executioner]
  dt = 1
[]

[Outputs]
  exodus = true
[]
