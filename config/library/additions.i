// What POET adds to PhreeqcRM's interface for SWIG

%{
#include <algorithm>
#include <cstring>
#include <exception>

/// Lets Python's other threads, and callbacks from the module's, run while it lives
struct WithoutLock
{
  PyThreadState * state = PyEval_SaveThread();
  ~WithoutLock() { PyEval_RestoreThread(state); }
};

static PyObject *
arrayOf(const std::vector<double> & values)
{
  auto size = static_cast<npy_intp>(values.size());
  PyObject * array = PyArray_SimpleNew(1, &size, NPY_DOUBLE);
  if (array)
    std::copy(values.begin(), values.end(),
              static_cast<double *>(PyArray_DATA(reinterpret_cast<PyArrayObject *>(array))));
  return array;
}

/// What the class does itself where it is compiled for Python
struct PythonCallbacks
{
  static void install() { PhreeqcRM::python_hook = renew; }
  static void renew(PhreeqcRM & module, bool destroyed)
  {
    auto & basic = module.python_basic_callback_data;
    auto & worker = module.python_mpi_worker_callback_data;
    if (!basic.py_callable && !worker.py_callable)
      return;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_XINCREF(basic.py_callable);
    Py_XINCREF(basic.py_callback_cookie);
    if (!destroyed)
      module.set_basic_callback(basic.py_callable, basic.py_callback_cookie);
    for (PyObject * object : {basic.py_callable, basic.py_callback_cookie})
      Py_XDECREF(object);
    if (destroyed)
      for (PyObject * object : {basic.py_callable, basic.py_callback_cookie, worker.py_callable,
                                worker.py_callback_cookie})
        Py_XDECREF(object);
    PyGILState_Release(state);
  }
};
%}
%init %{
PythonCallbacks::install();
%}

// A C++ exception that reached the interpreter would end it
%define CATCH_ALL
catch (const std::exception & error)
{
  PyErr_SetString(PyExc_RuntimeError, error.what());
  SWIG_fail;
}
%enddef
%exception
{
  try { $action } CATCH_ALL
}
%define RUNS_PHREEQC(name)
%exception name
{
  try { const WithoutLock unlocked; $action } CATCH_ALL
}
%enddef
RUNS_PHREEQC(PhreeqcRM::RunCells)
RUNS_PHREEQC(PhreeqcRM::RunFile)
RUNS_PHREEQC(PhreeqcRM::RunString)
RUNS_PHREEQC(PhreeqcRM::FindComponents)
RUNS_PHREEQC(PhreeqcRM::InitializeYAML)
RUNS_PHREEQC(BMIPhreeqcRM::Initialize)
RUNS_PHREEQC(BMIPhreeqcRM::Update)
RUNS_PHREEQC(BMIPhreeqcRM::UpdateUntil)

// Arrays of doubles are copied whole. Number by number, that would take longer than the chemistry.
%typemap(in) const std::vector<double> & (std::vector<double> values)
{
  auto * array = reinterpret_cast<PyArrayObject *>($input);
  if (PyArray_Check($input) && PyArray_NDIM(array) == 1 && PyArray_TYPE(array) == NPY_DOUBLE &&
      PyArray_ISCARRAY_RO(array) && PyArray_ISNOTSWAPPED(array))
  {
    const auto * first = static_cast<const double *>(PyArray_DATA(array));
    values.assign(first, first + PyArray_SIZE(array));
  }
  else
  {
    std::vector<double> * converted = nullptr;
    const int result = swig::asptr($input, &converted);
    if (!SWIG_IsOK(result))
      %argument_fail(result, "$type", $symname, $argnum);
    if (!converted)
      %argument_nullref("$type", $symname, $argnum);
    values = *converted;
    if (SWIG_IsNewObj(result))
      delete converted;
  }
  $1 = &values;
}
%typemap(freearg) const std::vector<double> & ""
%typemap(argout) std::vector<double> & OUTPUT
{
  // Those of GetSpeciesStoichiometry end up in dictionaries, as Python's own numbers
  PyObject * array = std::strcmp("$1_name", "coef_output") == 0 ? swig::from(*$1) : arrayOf(*$1);
  if (!array)
    SWIG_fail;
  %append_output(array);
}

%extend PhreeqcRM
{
%pythoncode %{
def GetReport(self):
    """Who has answered for the cells, and why any were left to PHREEQC, as a dictionary."""
    import json

    return json.loads(self.GetReportString())
%}
}
