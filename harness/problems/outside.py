"""Opens an outside model for any problem."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from harness.adapters.adapter import Adapter
from harness.adapters.kinds import PredictionsSource, Setting, Source
from harness.case.outside import OutsideSurrogate
from harness.core.types import Model
from harness.problems.problem import Entrant


@contextmanager
def open_outside(
    surrogate: OutsideSurrogate,
    setting: Setting,
    bind: Callable[[Adapter], Model],
    notes: Sequence[str],
    seen: frozenset[str],
    saw_all: bool,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Entrant]:
    """`saw_all` says that nothing is left to score the model on. `meanwhile` is done while it starts."""
    assert isinstance(surrogate, Source)
    with closing(surrogate.open(setting)) as program:
        adapter = Adapter(program, surrogate.groups, surrogate.outputs, surrogate.conversions_to(setting.si))
        meanwhile()
        software = program.software()
        about = f"{surrogate.origin}. {surrogate.declared()}" + (
            f" It ran on {software}." if software else ""
        )
        yield Entrant(
            bind(adapter),
            "trained" if saw_all else surrogate.independence,
            [about, *notes],
            program.clock,
            seen,
            isinstance(surrogate, PredictionsSource),
        )
