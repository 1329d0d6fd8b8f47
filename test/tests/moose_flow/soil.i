# Rain wets a soil with a closed bottom. PorousFlow solves Richards' equation; x is the depth.

[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 30
  []
[]

[GlobalParams]
  PorousFlowDictator = dictator
[]

[Variables]
  [p]
    initial_condition = -3e4
  []
[]

[PorousFlowUnsaturated]
  porepressure = p
  fp = water
  gravity = '9.81 0 0'
  van_genuchten_alpha = 1e-4
  van_genuchten_m = 0.5
  relative_permeability_type = Corey
  relative_permeability_exponent = 3
[]

[FluidProperties]
  [water]
    type = SimpleFluidProperties
    thermal_expansion = 0
  []
[]

[Materials]
  [porosity]
    type = PorousFlowPorosityConst
    porosity = 0.3
  []
  [permeability]
    type = PorousFlowPermeabilityConst
    permeability = '1e-12 0 0 0 1e-12 0 0 0 1e-12'
  []
[]

[BCs]
  [rain]
    type = PorousFlowSink
    variable = p
    boundary = left
    flux_function = -3e-3 # kg/m^2/s
  []
[]

# POET needs the saturation at the start too
[AuxVariables]
  [S]
    family = MONOMIAL
    order = CONSTANT
  []
[]

[AuxKernels]
  [S]
    type = PorousFlowPropertyAux
    variable = S
    property = saturation
    execute_on = 'initial timestep_end'
  []
[]

[ReactiveTransport]
  [Chemistry]
    database = phreeqc.dat
    input = chemistry.pqi
  []
  [Zones]
    [soil]
      porosity = 0.3
      solution = 1
    []
  []
  [Flow]
    model = moose
  []
  [Boundaries]
    [rain]
      boundary = left
      solution = 2
    []
  []
  [Multiphysics]
    darcy_velocity = darcy_vel_x
    saturation = S
  []
[]

[VectorPostprocessors]
  [profile]
    type = ElementValueSampler
    variable = S
    sort_by = x
  []
[]

[Executioner]
  type = Transient
  solve_type = NEWTON
  petsc_options_iname = '-pc_type -pc_factor_mat_solver_type'
  petsc_options_value = 'lu mumps'
  nl_abs_tol = 1e-11
  dt = 1000
  end_time = 15000
[]

[Outputs]
  csv = true
[]
