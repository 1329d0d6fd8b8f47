"""Takes the imbalance that MODFLOW's solver has left in the cells out through the boundaries."""

import numpy as np

from poet_tools.files import Floats, Integers

ITERATIONS = 300
LEAKS = (1e-9, 1e-5, 1e-3)
"""The part of its flow by which a cell may keep some. More is needed far from any boundary."""
ENOUGH = 0.01
"""Of the imbalance, in sum."""
LARGEST_CHANGE = 0.5
"""Of a flow, so that none turns round."""


def corrections(
    faces: Integers, flux: Floats, cells: Integers, rate: Floats, surplus: Floats
) -> tuple[Floats, Floats]:
    """The least relative changes of the flows that remove each cell's `surplus` of inflow.

    `flux` passes `faces`, and `rate` enters `cells` from boundaries that follow the head.
    """
    from scipy.sparse import coo_matrix, diags, identity
    from scipy.sparse.linalg import cg

    size, (first, second), weight = len(surplus), faces.T, np.abs(flux)
    links = coo_matrix((weight, (first, second)), (size, size)).tocsr()
    links += links.T
    inner = np.ravel(links.sum(axis=1))
    outer = np.bincount(cells, np.abs(rate), size)
    best, least = (0 * flux, 0 * rate), np.abs(surplus).sum()
    for leak in LEAKS:
        diagonal = np.where(inner + outer > 0, inner * (1 + leak) + outer, np.inf)
        scale = diags(diagonal**-0.5)
        level = (
            scale
            @ cg(identity(size) - scale @ links @ scale, scale @ surplus, maxiter=ITERATIONS)[0]
        )
        fall, sink = (
            np.clip(np.nan_to_num(change), -LARGEST_CHANGE, LARGEST_CHANGE)
            for change in (level[first] - level[second], level[cells])
        )
        more, entering = weight * fall, -np.abs(rate) * sink
        gain = np.bincount(second, more, size) - np.bincount(first, more, size)
        left = np.abs(surplus + gain + np.bincount(cells, entering, size)).sum()
        if left < least:
            best, least = (more, entering), left
        if left < ENOUGH * np.abs(surplus).sum():
            break
    return best
