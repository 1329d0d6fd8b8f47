# Added to salt.i: on a step of more than 1500 s the water is too hot for the rate of KINETICS 2

[Postprocessors]
  [dt]
    type = TimestepSize
    execute_on = timestep_begin
  []
[]

[Functions]
  [heat]
    type = ParsedFunction
    expression = 'if(dt > 1500, 340, 298.15)'
    symbol_names = dt
    symbol_values = dt
  []
[]
