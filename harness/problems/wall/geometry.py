"""The wall: concentric layers and their materials."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from harness.core.curve import Curve
from harness.core.types import Array, Indices

# As a share of the wall. The equations of a thinner one drown the others in its rounding.
THINNEST_ELEMENT = 1e-5


@dataclass(frozen=True)
class Layer:
    """One material. Its properties are functions of temperature, in SI units."""

    name: str
    thickness: float
    conductivity: Curve
    density: Curve
    specific_heat: Curve

    @property
    def properties(self) -> dict[str, Curve]:
        return {
            "conductivity": self.conductivity,
            "density": self.density,
            "specific_heat": self.specific_heat,
        }

    def heat_capacity(self, temperature: Array) -> Array:
        """ρc, per unit volume."""
        return self.density(temperature) * self.specific_heat(temperature)

    @property
    def diffusivity(self) -> float:
        """A typical value, for choosing lengths."""
        return float(self.conductivity.y.mean() / (self.density.y.mean() * self.specific_heat.y.mean()))


@dataclass(frozen=True)
class Elastic:
    """One layer's constants, in SI units."""

    youngs_modulus: float
    poisson_ratio: float
    expansion: float


@dataclass(frozen=True)
class Elasticity:
    layers: tuple[Elastic, ...]
    stress_free_temperature: float


@dataclass(frozen=True)
class Wall:
    inner_radius: float
    layers: tuple[Layer, ...]
    # No temperature depends on it, so it is in no cache key and has a fingerprint of its own.
    elasticity: Elasticity | None = field(default=None, compare=False)

    @cached_property
    def edges(self) -> Array:
        """The radii of the inner face, each interface and the outer face."""
        # Rounded so that 1.025 + 0.005 + 0.145 is the 1.175 that a user's model expects.
        depths: Array = np.cumsum([0, *(layer.thickness for layer in self.layers)])
        return np.round(self.inner_radius + depths, 12)

    @property
    def outer_radius(self) -> float:
        return float(self.edges[-1])

    @property
    def thickness(self) -> float:
        return self.outer_radius - self.inner_radius

    @cached_property
    def is_linear(self) -> bool:
        """Whether no property depends on temperature."""
        return all(curve.is_constant for layer in self.layers for curve in layer.properties.values())

    def layer_at(self, radius: Array) -> Indices:
        """An interface belongs to the layer outside it."""
        return np.searchsorted(self.edges[1:-1], radius, side="right")

    def conductivity(self, layer: Indices, temperature: Array) -> Array:
        return self._by_layer(layer, temperature, lambda material: material.conductivity)

    def conductivity_slope(self, layer: Indices, temperature: Array) -> Array:
        """dk/dT, as a difference over one kelvin."""
        return self.conductivity(layer, temperature + 0.5) - self.conductivity(layer, temperature - 0.5)

    def heat_capacity(self, layer: Indices, temperature: Array) -> Array:
        return self._by_layer(layer, temperature, lambda material: material.heat_capacity)

    def _by_layer(
        self, layer: Indices, temperature: Array, curve: Callable[[Layer], Callable[[Array], Array]]
    ) -> Array:
        values = np.empty(temperature.shape)
        for index, material in enumerate(self.layers):
            inside = np.broadcast_to(layer == index, temperature.shape)
            values[inside] = curve(material)(temperature[inside])
        return values

    def graded_edges(
        self, first: float, growth: float, inner: bool, outer: bool, profile: Curve | None = None
    ) -> Array:
        """Element edges at the layers' edges and the profile's corners, crowded towards the chosen faces.

        The element at a face is as thick as heat penetrates in `first` seconds.
        """
        edges = list(self.edges)
        for wanted, side, direction in ((inner, 0, 1), (outer, -1, -1)):
            depth = np.sqrt(self.layers[side].diffusivity * first)
            while wanted and depth < 0.6 * self.thickness:
                edge = self.edges[side] + direction * depth
                if np.abs(np.array(edges) - edge).min() > 0.35 * depth:
                    edges.append(edge)
                depth *= growth
        for corner in np.clip(profile.corners(), *self.edges[[0, -1]]) if profile else ():
            if np.abs(np.array(edges) - corner).min() > THINNEST_ELEMENT * self.thickness:
                edges.append(corner)
        return np.sort(edges)
