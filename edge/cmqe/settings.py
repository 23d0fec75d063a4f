"""The paper's configuration and the default: two sets of parameters for one implementation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    side: int  # of the aligned face, in pixels; a multiple of 8 and of grid x blocks
    span: float  # the same side, in distances between the eyes
    grid: int  # cells along a side
    blocks: int  # along a cell's side; each gives the same count of points, which spreads them
    points_per_block: int
    patch: int  # the side of a point's patch, in pixels
    signed: bool  # orientations over a whole turn, which tells dark-to-light from light-to-dark
    soft: bool  # votes shared between bins and weighted by contrast, and histograms square-rooted
    dimensions: int  # after the learned projection; 0 for none
    som_side: int
    mirror: bool  # enrol each face's mirror image too


PAPER = Settings(
    side=200,
    span=2.2,
    grid=4,
    blocks=1,
    points_per_block=3000 // 16,
    patch=32,
    signed=False,
    soft=False,
    dimensions=0,
    som_side=5,
    mirror=False,
)
COMPACT = Settings(
    side=96,
    span=2.6,
    grid=4,
    blocks=4,
    points_per_block=1,
    patch=24,
    signed=True,
    soft=True,
    dimensions=80,
    som_side=5,
    mirror=True,
)
