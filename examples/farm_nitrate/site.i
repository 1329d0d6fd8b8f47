# What the converter cannot know. Read it after the converted input: poet-opt -i input.i site.i

[ReactiveTransport]
  [Zones]
    [zone_1]
      equilibrium_phases = 1
    []
    [zone_2]
      equilibrium_phases = 1
      kinetics = 1
    []
  []
  [Sources]
    [rain_farm]
      solution = 2
    []
    [rain_forest]
      solution = 3
    []
  []
  [Observations]
    [pumped_well]
      fields = 'N N(5) S pH'
    []
    [under_farm]
      cell = '1 6 10'
      fields = 'N(5) S pH'
    []
  []
[]
