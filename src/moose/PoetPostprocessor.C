#include "moose/PoetPostprocessor.h"

#include "model/Text.h"
#include "moose/Objects.h"
#include "moose/PoetFields.h"

#include <algorithm>

registerMooseObject("PoetApp", PoetPostprocessor);

InputParameters
PoetPostprocessor::validParams()
{
  InputParameters params = GeneralPostprocessor::validParams();
  params.addClassDescription("One of POET's figures: solves, hit rate, evictions, stored moles, a "
                             "mass balance or an observation");
  params.addRequiredParam<std::string>(
      "quantity", "A column of POET's CSV file, such as phreeqc_solves or stored_Ca");
  params.set<ExecFlagEnum>("execute_on", true) = {EXEC_INITIAL, EXEC_TIMESTEP_END};
  return params;
}

PoetPostprocessor::PoetPostprocessor(const InputParameters & parameters)
  : GeneralPostprocessor(parameters), _fields(poet::objectOf<PoetFields>(_fe_problem, *this))
{
  const auto & quantity = getParam<std::string>("quantity");
  const auto & names = _fields.quantityNames();
  _place = std::find(names.begin(), names.end(), quantity) - names.begin();
  if (_place == names.size())
    paramError("quantity",
               "'" + quantity + "' is none of: " + poet::join(names) + "." +
                   poet::nearestHint(quantity, names));
}

PostprocessorValue
PoetPostprocessor::getValue()
{
  return _fields.quantity(_place);
}

PostprocessorValue
PoetPostprocessor::getValue() const
{
  return _fields.quantity(_place);
}
