"""Reading files that the options may not be meant for, as these describe other files too."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from vnner.errors import VnnerError
from vnner.formats.options import ReadOptions

Result = TypeVar("Result")


def successes(
    read: Callable[[ReadOptions], Result], ways: Sequence[ReadOptions]
) -> Iterator[Result]:
    """What `read` gives under each of the `ways` that work. If none does, the first one's error."""
    errors = []
    for options in ways:
        try:
            yield read(options)
        except VnnerError as error:
            errors.append(error)
    if len(errors) == len(ways):
        raise errors[0]
