"""Evenly spaced nodes across the wall, with interfaces wherever they fall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.core.types import Array
from harness.problems.wall.geometry import Wall

# Constants need few rows. The mean of 128 rounds as that of 2048 does, which keeps the reference to the bit.
TABLE_ROWS, CONSTANT_ROWS = 2048, 128


@dataclass(frozen=True)
class Grid:
    """All quantities are per radian and per unit height."""

    wall: Wall
    nodes: int

    @cached_property
    def radii(self) -> Array:
        return np.linspace(self.wall.edges[0], self.wall.edges[-1], self.nodes)

    @cached_property
    def gap_logs(self) -> Array:
        """∫dr/r over each layer's share of each gap between nodes, so that resistances add in series."""
        return np.diff(np.log(self._within_layers(self.radii)))

    @cached_property
    def cell_volumes(self) -> Array:
        """∫r dr of each layer that belongs to each node.

        What lies in a gap is shared between its two nodes by thermal resistance, not by distance. Steel
        next to insulation then stores its heat at the steel's temperature.
        """
        volumes = np.diff(self._within_layers(self.radii) ** 2) / 2
        resistances = self.gap_logs / self.tables[1].mean(axis=1, keepdims=True)
        outward = (resistances.cumsum(axis=0) - resistances / 2) / resistances.sum(axis=0)
        shared = np.zeros((len(volumes), self.nodes))
        shared[:, :-1] = volumes * (1 - outward)
        shared[:, 1:] += volumes * outward
        return shared

    @cached_property
    def tables(self) -> tuple[Array, Array, Array]:
        """Evenly spaced temperatures, and each layer's k and ρc at them."""
        layers = self.wall.layers
        varying = [c.x for layer in layers for c in layer.properties.values() if not c.is_constant]
        known = np.concatenate(varying) if varying else np.array([0.0, 1.0])
        temperatures = np.linspace(known.min(), known.max(), TABLE_ROWS if varying else CONSTANT_ROWS)
        return (
            temperatures,
            np.array([layer.conductivity(temperatures) for layer in layers]),
            np.array([layer.heat_capacity(temperatures) for layer in layers]),
        )

    @cached_property
    def conductors(self) -> tuple[Array, Array]:
        """Each gap's conductance and each node's heat capacity, for constant properties."""
        _, conductivity, heat_capacity = (table[..., 0] for table in self.tables)
        return 1 / ((1 / conductivity) @ self.gap_logs), heat_capacity @ self.cell_volumes

    def _within_layers(self, radii: Array) -> Array:
        return np.clip(radii, self.wall.edges[:-1, None], self.wall.edges[1:, None])
