"""Puts a span around the whole run of a function, a coroutine or a generator."""

import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from ._native import Span


def wrap(span: Span, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **keywords: Any) -> Any:
        with span:
            return function(*args, **keywords)

    async def wait(*args: Any, **keywords: Any) -> Any:
        with span:
            return await function(*args, **keywords)

    def generate(*args: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with span:
            return (yield from function(*args, **keywords))

    async def generate_async(*args: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with span:
            inner = function(*args, **keywords)
            step = inner.asend(None)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    step = inner.asend((yield item))
                except BaseException as error:  # GeneratorExit too, which closes it
                    step = inner.athrow(error)

    if isinstance(function, (classmethod, staticmethod)):
        return type(function)(wrap(span, function.__func__))
    if not callable(function) or inspect.isclass(function):
        raise TypeError(f"a span decorates a function, not {function!r}")
    if inspect.iscoroutinefunction(function):
        return functools.wraps(function)(wait)
    if inspect.isasyncgenfunction(function):
        return functools.wraps(function)(generate_async)
    return functools.wraps(function)(generate if inspect.isgeneratorfunction(function) else call)
