"""One short vector for a face or a person's SOMs, to guess at a CMQE without a BMU look-up."""

from edge.arrays import Array
from edge.cmqe.vectors import unit

DIMENSIONS = 48  # of each cell; the projection puts the most telling first
SLOPE = 0.125  # of likeness against the sketches' mean cosine, over FairFace
SLACK = 0.06  # by which a rival's likeness is allowed to exceed its guess


def sketch(vectors: Array) -> Array:
    """(cells, descriptors or units, dimensions) to (cells, 48): each cell's mean direction."""
    return unit(vectors[..., :DIMENSIONS].sum(axis=1))
