# Heat, which the salt of salt.i conducts, in a fixed-point iteration with that sub-application

[Mesh]
  [grid]
    type = GeneratedMeshGenerator
    dim = 1
    nx = 8
  []
[]

[Variables]
  [T]
    initial_condition = 298.15
  []
[]

[AuxVariables]
  [salt]
    family = MONOMIAL
    order = CONSTANT
  []
[]

[Kernels]
  [storage]
    type = TimeDerivative
    variable = T
  []
  [conduction]
    type = MatDiffusion
    variable = T
    diffusivity = diffusivity
  []
[]

[Materials]
  [rock]
    type = ParsedMaterial
    property_name = diffusivity
    coupled_variables = salt
    expression = '3e-6 + 1e-3 * salt'
  []
[]

[BCs]
  [wall]
    type = DirichletBC
    variable = T
    boundary = left
    value = 345
  []
[]

[MultiApps]
  [salt]
    type = TransientMultiApp
    input_files = salt.i
    execute_on = timestep_end
  []
[]

[Transfers]
  [temperature]
    type = MultiAppCopyTransfer
    to_multi_app = salt
    source_variable = T
    variable = T
  []
  [salt]
    type = MultiAppCopyTransfer
    from_multi_app = salt
    source_variable = Sylvite
    variable = salt
  []
[]

[Postprocessors]
  [iterations]
    type = NumFixedPointIterations
  []
[]

[Executioner]
  type = Transient
  solve_type = NEWTON
  petsc_options_iname = '-pc_type -pc_factor_mat_solver_type'
  petsc_options_value = 'lu mumps'
  nl_abs_tol = 1e-15
  dt = 4000
  num_steps = 8
  fixed_point_max_its = 15
  fixed_point_abs_tol = 1e-12
[]

[Outputs]
  csv = true
[]
