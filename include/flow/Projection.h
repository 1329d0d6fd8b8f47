#pragma once

#include "flow/Flow.h"

namespace poet
{
/**
 * Corrects a flow that nearly conserves water, by weighted least squares. A flux changes in
 * proportion to the flow beside it, so nothing is pushed through a seal. What does not add up, as
 * the water's density changes, goes to the boundaries with outflow. Without any it goes to the
 * pumping wells, the inflows and the cells' water. No opening changes its direction. Collective.
 *
 * @param speed    m/s, of each cell and ghost
 * @param wanted   m3 of water that each owned cell should have after `dt`
 * @param field    with the saturation of `wanted`
 * @param water    m3 that each has before, replaced by what the corrected fluxes leave it
 */
void project(Domain & domain,
             const std::vector<double> & speed,
             const std::vector<double> & wanted,
             double dt,
             FlowField & field,
             std::vector<double> & water);

/// m3/s more that enter each owned cell than leave it
std::vector<double> netInflows(const Domain & domain, const FlowField & field);
} // namespace poet
