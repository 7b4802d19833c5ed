"""What can be wrong with a model of the hot leg.

No CFD is run for them. An incompressible flow's pattern depends on its Reynolds number alone, so the solution
with a wrong viscosity or density is that of another inlet velocity, rescaled.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from harness.core.errors import ModelFault
from harness.core.types import Array, Mask, Model
from harness.problems.catalogue import Family, Fault, NotApplicable, fault_into, size
from harness.problems.common_faults import ONE_STEP
from harness.problems.hot_leg.campaign import FIELD_UNITS, VECTOR
from harness.problems.hot_leg.qualification.site import CampaignSite, Fields, Flow, Query, similar

FAULTS: list[Fault] = []
fault = partial(fault_into, FAULTS)
EVERY, VELOCITIES = tuple(FIELD_UNITS), ("speed", *VECTOR)
FLOW_METER = size(2, "%", "About the uncertainty of a plant's flow measurement.")
# An error that a probe in the flow would show.
POCKET_ERROR = 0.1
PROBE = size(10, "%", "The width of a probe that the model stands in for.")
FOOT = 0.3048


@fault(Family.PHYSICS, size(10, "%", "That of water which is about 25 K cooler."))
def viscosity(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """The viscosity is too high."""
    return Flow(partial(_at_reynolds, site, lambda velocity: velocity / (1 + percent / 100)))


@fault(Family.PHYSICS, size(3, "%", "That of water which is about 10 K cooler."))
def density(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """The density is too high."""
    site.given(["pressure"])
    ratio = 1 + percent / 100

    def denser(parameters: Array, points: Array) -> Fields:
        fields = _at_reynolds(site, lambda velocity: velocity * ratio, parameters, points)
        return {**fields, "pressure": ratio * fields["pressure"]}

    return Flow(denser)


@fault(Family.PHYSICS, size(100, "%", "One run is scaled to all others, as is often done."))
def no_reynolds_effect(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """This share of the Reynolds number's effect on the flow pattern is missing."""
    middle = site.ranges.mean(axis=0)[site.is_velocity]
    return Flow(partial(_at_reynolds, site, lambda velocity: velocity + percent / 100 * (middle - velocity)))


@fault(Family.PHYSICS, FLOW_METER)
def leak(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """This share of the flow is lost along the pipe."""
    loss = percent / 100 * site.elbow.diameter / site.elbow.length
    return site.changed(VELOCITIES, lambda u, at: u * (1 - loss * at.along))


@fault(Family.PHYSICS, size(10, "%", "Handbook loss coefficients of bends differ by more than this."))
def extra_friction(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """An even pressure gradient is added, which loses this share of a fifth of the dynamic pressure."""
    length = site.elbow.length / site.elbow.diameter
    return site.changed(
        ["pressure"], lambda p, at: p + percent / 100 * at.dynamic_pressure / 5 * (1 - at.along / length)
    )


@fault(Family.PHYSICS)
def pressure_reversed(site: CampaignSite, _: float, rng: Generator) -> Model:
    """Pressure has the wrong sign."""
    return site.changed(["pressure"], lambda p, at: -p)


@fault(Family.PHYSICS, size(5, "%", "Three degrees in a turn of sixty."))
def turns_too_little(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """The velocity's y component is too small, while speed is right."""
    return site.changed(["velocity_y"], lambda u, at: u * (1 - percent / 100))


@fault(Family.BOUNDARY, FLOW_METER)
def biased_inlet(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """It answers for an inlet velocity that is too high."""
    return site.asked_at(lambda parameters: parameters * (1 + percent / 100 * site.is_velocity))


@fault(Family.BOUNDARY, size(5, "%", "A quarter of what a developed turbulent profile would give."))
def inlet_profile(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """The inlet is this much too fast on its axis, at the right flow rate. That fades within a diameter."""
    _ = site.elbow
    return site.changed(
        VELOCITIES,
        lambda u, at: u * (1 + percent / 100 * (1 - 2 * at.outward**2) * (1 - at.along).clip(0, 1)),
    )


@fault(Family.BOUNDARY, size(5, "%", "About the friction velocity, the scale of the flow next to a wall."))
def wall_slip(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """The outermost 2 % of the radius is too fast, by this share of the inlet velocity."""
    _ = site.elbow
    return site.changed(["speed"], lambda u, at: u + percent / 100 * at.velocity * (at.outward > 0.98))


@fault(Family.BOUNDARY, size(1, "%", "A twentieth of the pressure drop."))
def outlet_pressure(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """Pressure is too high everywhere, by this share of the dynamic pressure."""
    return site.changed(["pressure"], lambda p, at: p + percent / 100 * at.dynamic_pressure)


@fault(Family.UNITS)
def kinematic_pressure(site: CampaignSite, _: float, rng: Generator) -> Model:
    """It gives pressure over density, as incompressible solvers do."""
    return site.changed(["pressure"], lambda p, at: p / at.density)


@fault(Family.UNITS)
def absolute_pressure(site: CampaignSite, _: float, rng: Generator) -> Model:
    """It adds the pressure of the system."""
    return site.changed(["pressure"], lambda p, at: p + site.coolant.pressure)


@fault(Family.UNITS)
def feet_a_second(site: CampaignSite, _: float, rng: Generator) -> Model:
    """Velocities are in ft/s."""
    return site.changed(VELOCITIES, lambda u, at: u / FOOT)


@fault(Family.UNITS)
def doubled_tke(site: CampaignSite, _: float, rng: Generator) -> Model:
    """TKE lacks its factor of one half."""
    return site.changed(["tke"], lambda k, at: 2 * k)


@fault(Family.RESPONSE, FLOW_METER)
def clipped_speed(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """Speed saturates this far below its highest value in the test runs."""
    return _clipped(site, "speed", percent)


@fault(Family.RESPONSE, size(5, "%", "About twice that of speed, since TKE goes as its square."))
def clipped_tke(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """TKE saturates this far below its highest value in the test runs."""
    return _clipped(site, "tke", percent)


@fault(Family.IGNORED)
def ignores_velocity(site: CampaignSite, _: float, rng: Generator) -> Model:
    """It answers for the middle of the range, whatever the inlet velocity."""
    return site.asked_at(lambda rows: np.where(site.is_velocity, site.ranges.mean(axis=0), rows))


@fault(Family.IGNORED)
def ignores_other_parameters(site: CampaignSite, _: float, rng: Generator) -> Model:
    """It heeds the inlet velocity alone."""
    if site.is_velocity.all():
        raise NotApplicable("The inlet velocity is the only parameter.")
    return site.asked_at(lambda rows: np.where(site.is_velocity, rows, site.ranges.mean(axis=0)))


@fault(Family.IGNORED)
def clipped_input(site: CampaignSite, _: float, rng: Generator) -> Model:
    """Outside its range, it silently answers for the nearest end."""
    if not len(site.campaign.runs("outside")):
        raise NotApplicable("No run lies outside the range, so nothing is claimed there.")
    return site.asked_at(lambda rows: rows.clip(*site.ranges))


@fault(Family.RIPPLE, size(1, "%", "A twentieth of the pressure drop."))
def pressure_ripple(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """Pressure has a wave on each diameter of the pipe, of this share of the dynamic pressure."""
    _, phase = site.elbow, rng.random()
    return site.changed(
        ["pressure"],
        lambda p, at: p + percent / 100 * at.dynamic_pressure * np.sin(2 * np.pi * (at.along + phase)),
    )


@fault(Family.RIPPLE, FLOW_METER)
def between_runs(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """It is exact at the inlet velocity of every run, and up to this much too high between them."""
    known = np.unique(site.reference.inlet_velocity(site.campaign.parameters))
    if len(known) < 2:
        raise NotApplicable("All runs have one inlet velocity.")

    def bulge(at: Query) -> Array:
        return np.asarray(np.sin(np.pi * np.interp(at.velocity, known, np.arange(len(known)))) ** 2)

    return site.changed(EVERY, lambda values, at: values * (1 + percent / 100 * bulge(at)))


@fault(Family.POCKET, ONE_STEP)
def pocket_in_velocity(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """Over this share of the range of inlet velocities, every field is 10 % too small."""
    within = _velocities(site, percent, rng)
    return site.changed(EVERY, lambda values, at: values * (1 - POCKET_ERROR * within(at)))


@fault(Family.POCKET, PROBE)
def pocket_in_space(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """In a patch that is this share of the diameter wide, speed is too low by 10 % of the inlet velocity."""
    within = _patch(site, percent, rng)
    return site.changed(["speed"], lambda u, at: u - POCKET_ERROR * at.velocity * within(at))


@fault(Family.POCKET, PROBE)
def negative_tke(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """In a patch that is this share of the diameter wide, TKE has the wrong sign."""
    within = _patch(site, percent, rng)
    return site.changed(["tke"], lambda k, at: np.where(within(at), -k, k))


@fault(Family.PRECISION, size(0.4, "%", "The step of a field that is stored in eight bits."))
def quantised_output(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """Each field is rounded to multiples of this share of its range."""
    steps = {name: percent / 100 * float(np.ptp(site.campaign.fields[name])) for name in site.given(EVERY)}

    def rounded(parameters: Array, points: Array) -> Fields:
        true = site.true(parameters, points)
        return {**true, **{name: step * np.round(true[name] / step) for name, step in steps.items() if step}}

    return Flow(rounded)


@fault(Family.PRECISION, size(10, "%", "The velocity is passed on with two digits."))
def rounded_velocity(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """The inlet velocity is rounded to this share of one unit in its first digit."""

    def rounded(rows: Array) -> Array:
        velocity = site.reference.inlet_velocity(rows)[:, None]
        step = percent / 100 * 10 ** np.floor(np.log10(velocity))
        return np.where(site.is_velocity, step * np.round(velocity / step), rows)

    return site.asked_at(rounded)


@fault(Family.NO_ANSWER, ONE_STEP)
def nan_at_some_velocities(site: CampaignSite, percent: float, rng: Generator) -> Model:
    """Over this share of the range of inlet velocities, it answers NaN."""
    within = _velocities(site, percent, rng)
    return site.changed(EVERY, lambda values, at: np.where(within(at), np.nan, values))


@fault(Family.NO_ANSWER)
def raises_on_one_run(site: CampaignSite, _: float, rng: Generator) -> Model:
    """It raises an error for a batch of one run, as after squeezing an axis away."""

    def refuse(values: Array, at: Query) -> Array:
        if len(at.parameters) == 1:
            raise ModelFault("The model raised an error for a batch of one.")
        return values

    return site.changed(EVERY, refuse)


def _at_reynolds(
    site: CampaignSite, equivalent: Callable[[Array], Array], parameters: Array, points: Array
) -> Fields:
    """The flow pattern of the equivalent inlet velocity, at the speed that was asked for."""
    velocity = site.reference.inlet_velocity(parameters)
    other = equivalent(velocity)
    return similar(
        site.true(np.where(site.is_velocity, other[:, None], parameters), points), velocity / other
    )


def _clipped(site: CampaignSite, name: str, percent: float) -> Model:
    site.given([name])
    highest = float(site.campaign.fields[name][site.campaign.runs("test"), : site.campaign.plane].max())
    return site.changed([name], lambda values, at: np.minimum(values, highest * (1 - percent / 100)))


def _velocities(site: CampaignSite, percent: float, rng: Generator) -> Callable[[Query], Mask]:
    low, high = site.ranges[:, site.is_velocity].ravel()
    width = (high - low) * percent / 100
    start = low + rng.random() * (high - low - width)
    return lambda at: (start <= at.velocity) & (at.velocity <= start + width)


def _patch(site: CampaignSite, percent: float, rng: Generator) -> Callable[[Query], Mask]:
    """Clear of the walls and the ends. Without an elbow, it lies on a node and goes by the nodes' extent."""
    if site.reference.nodes.fill_the_elbow:
        elbow, width = site.elbow, site.elbow.diameter
        centre = elbow.position(elbow.length * rng.uniform(0.1, 0.9), elbow.radius * rng.uniform(-0.8, 0.8))
    else:
        nodes = site.reference.query
        centre, width = nodes[rng.integers(len(nodes))], float(np.median(np.ptp(nodes, axis=0)))
    return lambda at: np.linalg.norm(at.points - centre, axis=1) <= width / 2 * percent / 100
