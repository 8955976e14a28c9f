"""Every error the library raises: a `BuloError`, and also the built-in that fits."""

import typing


class BuloError(Exception):
    """The base of every error that the library raises on purpose."""

    def __reduce__(self) -> str | tuple[typing.Any, ...]:
        # Dask has tblib pickle exceptions. Unless a class has this method of its own, tblib may rebuild it by
        # `__new__` alone, which Python refuses for a `TooLargeError`.
        return super().__reduce__()


class InputError(BuloError, ValueError):
    """A size, position, move, option or request that makes no sense."""


class InputTypeError(InputError, TypeError):
    """An argument of the wrong type."""


class ValueTooLargeError(InputError, OverflowError):
    """A value that would not fit its storage."""


class TooLargeError(BuloError, MemoryError):
    """Work refused because it is too large for this machine, or for a stated limit."""


class SizeError(InputError, TooLargeError):
    """A board or move list too large even to write down."""


class StorageError(BuloError, OSError):
    """A file or folder that cannot be read or written, or is damaged."""


class CertificateError(BuloError, ValueError):
    """A certificate that does not prove its claim."""


class MissingExtraError(BuloError, ImportError):
    """An optional dependency that is not installed."""


class ClusterError(BuloError, RuntimeError):
    """A cluster that cannot be reached, or that lost a task for good."""


class Undecided(BuloError, RuntimeError):
    """No method gave an answer. `lower` and `upper` bound a margin, where any bound was found.

    Where `winning_moves` or `best_moves` knew the value but not every move, `moves` holds those found so far.
    """

    moves: tuple[object, ...] = ()

    def __init__(self, message: str, lower: int | None = None, upper: int | None = None) -> None:
        super().__init__(message)
        self.lower = lower
        self.upper = upper
        self.learnt: tuple[str, ...] = ()

    def noting(self, *learnt: str, bounds: tuple[int | None, int | None] | None = None) -> typing.Self:
        """The same error, with sentences on what was found before it, which a caller can read apart."""
        error = type(self)(". ".join([str(self), *learnt]), *(bounds or (self.lower, self.upper)))
        error.learnt = (*self.learnt, *learnt)
        return error


class OutOfBudget(Undecided, TooLargeError):
    """A call ran out of its `seconds` or its `memory`. The message says what was learnt."""
