#pragma once

#include "reactor/basic/Basic.h"
#include "reactor/basic/BasicSyntax.h"

// The functions whose parameters stand in tables of the database
namespace poet::basic
{
bool isTabulated(const std::string & function);

/// The function for one mineral or salt, in simpler ones. Empty if it has no valid parameters.
std::optional<Expression> tabulatedFormula(const std::string & function,
                                           const std::string & name,
                                           const BasicContext & context);
} // namespace poet::basic
