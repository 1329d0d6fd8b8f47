# PorousFlow drives warm water into a cold column

[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 25
    xmin = 0.1
    xmax = 2.6
  []
[]

[GlobalParams]
  PorousFlowDictator = dictator
[]

[Variables]
  [p]
    initial_condition = 2e6
  []
  [T]
    initial_condition = 290
    scaling = 1e-6
  []
[]

[PorousFlowFullySaturated]
  coupling_type = ThermoHydro
  porepressure = p
  temperature = T
  fp = water
  gravity = '0 0 0'
[]

[FluidProperties]
  [water]
    type = SimpleFluidProperties
    thermal_expansion = 4e-4
  []
[]

[Materials]
  [porosity]
    type = PorousFlowPorosityConst
    porosity = 0.2
  []
  [permeability]
    type = PorousFlowPermeabilityConst
    permeability = '1e-13 0 0 0 1e-13 0 0 0 1e-13'
  []
  [rock]
    type = PorousFlowMatrixInternalEnergy
    density = 2600
    specific_heat_capacity = 850
  []
  [conduction]
    type = PorousFlowThermalConductivityIdeal
    dry_thermal_conductivity = '2 0 0 0 2 0 0 0 2'
  []
[]

[BCs]
  [p_in]
    type = DirichletBC
    variable = p
    boundary = left
    value = 2.1e6
  []
  [p_out]
    type = DirichletBC
    variable = p
    boundary = right
    value = 2e6
  []
  [T_in]
    type = DirichletBC
    variable = T
    boundary = left
    value = 350
  []
  [T_out]
    type = DirichletBC
    variable = T
    boundary = right
    value = 290
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
  []
  [Zones]
    [rock]
      porosity = 0.2
      solution = 1
    []
  []
  [Flow]
    model = moose
  []
  [Boundaries]
    [inlet]
      boundary = left
      solution = 2
    []
  []
  [Multiphysics]
    darcy_velocity = darcy_vel_x
    temperature = T
  []
[]

[Postprocessors]
  [second_node]
    type = PointValue
    variable = p
    point = '0.2 0 0'
  []
[]

[Executioner]
  type = Transient
  solve_type = NEWTON
  petsc_options_iname = '-pc_type -pc_factor_mat_solver_type'
  petsc_options_value = 'lu mumps'
  nl_abs_tol = 1e-10
  dt = 15000
  num_steps = 6
[]

[Outputs]
  csv = true
[]
