"""Galerkin spectral elements across the wall, with edges on the interfaces."""

import numpy as np
from numpy.polynomial import legendre, polynomial

from harness.core.curve import Curve
from harness.core.types import Array
from harness.problems.wall.geometry import Wall

DEGREE = 8
LAST = legendre.Legendre.basis(DEGREE)
LOBATTO = np.concatenate([[-1], LAST.deriv().roots().real, [1]])
# From an element's nodal values to the coefficients of its polynomial.
TO_POWERS = np.linalg.inv(np.vander(LOBATTO, increasing=True))


class Elements:
    def __init__(self, wall: Wall, inner: bool, outer: bool, profile: Curve | None = None) -> None:
        """They crowd towards the chosen faces, and have edges at the profile's corners too."""
        self.wall, self.edges = wall, wall.graded_edges(0.3, 2.2, inner, outer, profile)
        derivative = polynomial.polyval(LOBATTO, polynomial.polyder(TO_POWERS)).T
        half = np.diff(self.edges)[:, None] / 2
        radii = self.edges[:-1, None] + half * (LOBATTO + 1)
        self.weights = (radii * half * 2 / (DEGREE * (DEGREE + 1) * LAST(LOBATTO) ** 2)).ravel()
        self.layers = np.repeat(wall.layer_at(radii.mean(axis=1)), DEGREE + 1)
        self.nodes = (DEGREE * np.arange(len(half))[:, None] + np.arange(DEGREE + 1)).ravel()
        self.radii = np.append(radii[:, :-1], self.edges[-1])
        gather = np.eye(len(self.radii))[self.nodes]
        self.gradient = np.kron(np.diag(1 / half[:, 0]), derivative) @ gather

    def assemble(self, temperature: Array) -> tuple[Array, Array]:
        """The stiffness ∫k r φ' ψ' dr and the lumped mass ∫ρc r φ dr."""
        local = temperature[self.nodes]
        conductance = self.weights * self.wall.conductivity(self.layers, local)
        mass = np.bincount(self.nodes, self.weights * self.wall.heat_capacity(self.layers, local))
        return (self.gradient.T * conductance) @ self.gradient, np.asarray(mass, dtype=float)


def interpolation(edges: Array, radii: Array) -> Array:
    """The matrix that takes nodal values to values at `radii`."""
    element = np.searchsorted(edges[1:-1], radii)
    local = 2 * (radii - edges[element]) / np.diff(edges)[element] - 1
    matrix = np.zeros((len(radii), DEGREE * (len(edges) - 1) + 1))
    columns = DEGREE * element[:, None] + np.arange(DEGREE + 1)
    matrix[np.arange(len(radii))[:, None], columns] = (
        np.vander(local, DEGREE + 1, increasing=True) @ TO_POWERS
    )
    return matrix
