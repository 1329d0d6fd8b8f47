# Finite elements solve the steady flow of a doublet in a square with one open side

[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 2
    nx = 24
    ny = 16
    xmax = 24
    ymax = 16
  []
[]

[Variables]
  [p]
  []
[]

[Kernels]
  [darcy]
    type = Diffusion
    variable = p
  []
[]

[DiracKernels]
  [injector]
    type = ConstantPointSource
    variable = p
    point = '6.4 8.5 0'
    value = 1e-3
  []
  [producer]
    type = ConstantPointSource
    variable = p
    point = '16 7 0'
    value = -0.6e-3
  []
[]

[BCs]
  [open]
    type = DirichletBC
    variable = p
    boundary = right
    value = 0
  []
[]

[Materials]
  [mobility]
    type = GenericConstantMaterial
    prop_names = mobility
    prop_values = 1
  []
[]

[GlobalParams]
  diffusion_variable = p
  diffusivity = mobility
[]

[AuxVariables]
  [qx]
    family = MONOMIAL
    order = CONSTANT
  []
  [qy]
    family = MONOMIAL
    order = CONSTANT
  []
[]

[AuxKernels]
  [qx]
    type = DiffusionFluxAux
    variable = qx
    component = x
    execute_on = timestep_end
  []
  [qy]
    type = DiffusionFluxAux
    variable = qy
    component = y
    execute_on = timestep_end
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
      solution = 1
    []
  []
  [Flow]
    model = moose
  []
  [Boundaries]
    [open]
      boundary = right
    []
  []
  [Wells]
    [injector]
      point = '6.4 8.5 0'
      solution = 2
    []
    [producer]
      point = '16 7 0'
    []
  []
  [Multiphysics]
    darcy_velocity = 'qx qy'
  []
[]

[Executioner]
  type = Transient
  solve_type = NEWTON
  petsc_options_iname = '-pc_type -pc_factor_mat_solver_type'
  petsc_options_value = 'lu mumps'
  nl_abs_tol = 1e-13
  dt = 1e4
  num_steps = 2
[]

[Outputs]
  csv = true
[]
