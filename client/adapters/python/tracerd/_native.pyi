from collections.abc import Callable
from typing import SupportsFloat, TypeVar, final

_Function = TypeVar("_Function", bound=Callable[..., object])

@final
class Span:
    def __enter__(self) -> Span: ...
    def __exit__(self, *exception: object) -> None: ...
    def __call__(self, function: _Function, /) -> _Function: ...

def span(category: str, name: str, /, **args: object) -> Span:
    """A context manager, and a decorator. It may be kept, shared and entered again."""

def instant(category: str, name: str, /, **args: object) -> None:
    """Marks a moment."""

def trigger(category: str, name: str, /, **args: object) -> None:
    """An instant that can set off a snapshot."""

def counter(category: str, name: str, value: SupportsFloat, /) -> None: ...
def enabled(category: str, /) -> bool:
    """Whether a session records the category: for arguments that are costly to make."""

def set_thread_name(name: str, /) -> None: ...
def set_process_name(name: str, /) -> None: ...
def set_job(job: str, /) -> None: ...
def set_rank(rank: int, /) -> None: ...
