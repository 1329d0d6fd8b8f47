#pragma once

#include "model/Error.h"

namespace poet
{
/// A step could not be solved, though a shorter one may be
class NotConverged : public Error
{
public:
  using Error::Error;
};
} // namespace poet
