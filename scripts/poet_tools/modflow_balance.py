"""Takes the imbalance that MODFLOW's solver has left in the cells out through the boundaries."""

import numpy as np

from poet_tools.files import Floats, Integers

ITERATIONS = 300
"""They remove what varies from cell to cell, which is most of it."""
LARGEST_CHANGE = 0.5
"""Of a flow, so that none turns round."""


def corrections(
    faces: Integers, flux: Floats, cells: Integers, rate: Floats, surplus: Floats
) -> tuple[Floats, Floats]:
    """The least relative changes of the flows that remove each cell's `surplus` of inflow.

    `flux` passes `faces`, and `rate` enters `cells` from boundaries that follow the head.
    """
    from scipy.sparse import coo_matrix, diags
    from scipy.sparse.linalg import cg

    size, (first, second), weight = len(surplus), faces.T, np.abs(flux)
    links = coo_matrix((weight, (first, second)), (size, size)).tocsr()
    links += links.T
    inner = np.ravel(links.sum(axis=1))
    # A closed basin has no boundary to take it
    diagonal = inner * (1 + 1e-9) + np.bincount(cells, np.abs(rate), size)
    surplus, diagonal = np.where(diagonal > 0, surplus, 0), np.where(diagonal > 0, diagonal, 1)
    level = cg(diags(diagonal) - links, surplus, M=diags(1 / diagonal), maxiter=ITERATIONS)[0]
    fall, sink = (
        np.clip(np.nan_to_num(change), -LARGEST_CHANGE, LARGEST_CHANGE)
        for change in (level[first] - level[second], level[cells])
    )
    return weight * fall, -np.abs(rate) * sink
