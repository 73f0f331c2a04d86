"""Faults that a user can mend. Each message names the file, the cause and the remedy."""

from importlib.util import find_spec


class BookNLPError(Exception):
    """The command line prints these as they are; any other exception is a bug."""


class UnreadableBook(BookNLPError):
    """An input that is missing, empty, damaged, too large or not English prose."""


class BadModel(BookNLPError):
    """A model folder that is missing, damaged or from a later release."""


class BadInput(BookNLPError):
    """A mistake in an option, a cast file, a metadata sheet or annotations."""


class BadOutput(BookNLPError):
    """A folder of tables that is not ours, cannot be written or lacks what was asked for."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say which optional install `purpose` needs, before an import fails less helpfully."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise BookNLPError(
            f"{purpose} needs {', '.join(missing)}. In the booknlp-lite folder, run: pip install '.[{extra}]'"
        )
