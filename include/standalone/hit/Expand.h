#pragma once

#include "standalone/hit/Tree.h"

namespace poet::hit
{
/**
 * Replaces ${name}, ${replace name}, ${raw ...}, ${env NAME}, ${fparse ...} and ${units ...} in
 * every field, and marks the fields that they name as used.
 */
void expand(Block & root);

/// After expand(): what "${expression}" would give in the field `asker` of `block`
std::string evaluateAt(Block & block, const Field & asker, const std::string & expression);
} // namespace poet::hit
