"""Verification and validation of machine-learned surrogates for reactor thermal hydraulics."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.api import (
        Case,
        EnvironmentFault,
        Evidence,
        InputError,
        Model,
        Result,
        load_case,
        read_evidence,
        run,
    )

__version__ = "0.2.1"
__all__ = [
    "Case",
    "EnvironmentFault",
    "Evidence",
    "InputError",
    "Model",
    "Result",
    "load_case",
    "read_evidence",
    "run",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute '{name}'")
    from harness import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
