"""Choosing a model by the name that the user gave, and handing it several tasks."""

import asyncio
from collections.abc import Callable, Mapping
from itertools import count

from decisionpack.errors import ReaderError
from decisionpack.llm.api_model import ApiModel
from decisionpack.llm.coding_clis import PROGRAMS, CodingCli, installed
from decisionpack.llm.interface import Reader, Task

_PROGRESS_SECONDS = 30


def reader_named(name: str) -> Reader:
    return CodingCli(name) if name in PROGRAMS else ApiModel(name)


def first_installed() -> Reader | None:
    return next((CodingCli(name) for name in PROGRAMS if installed(name)), None)


def read_all(
    reader: Reader, tasks: Mapping[str, Callable[[], Task]], *, jobs: int, seconds: float, say: Callable[[str], None]
) -> list[str]:
    """`tasks` are by their title. Returns why some failed; what the others found is kept."""
    failures: list[str] = []

    async def read(title: str, turn: asyncio.Semaphore) -> None:
        async with turn:
            # The same failure twice, such as a missing login, will happen to the rest too.
            if len(failures) > len(set(failures)):
                return
            say(f"{title}: reading…")
            waiting = asyncio.create_task(_show_progress(title, say))
            try:
                await asyncio.wait_for(reader.read(tasks[title]()), seconds)
            except TimeoutError:
                failures.append(f"{reader.name} took over {seconds:g} s. Allow more with --timeout.")
            except ReaderError as error:
                failures.append(str(error))
            finally:
                waiting.cancel()

    async def read_each() -> None:
        turn = asyncio.Semaphore(jobs)
        await asyncio.gather(*(read(title, turn) for title in tasks))

    asyncio.run(read_each())
    return list(dict.fromkeys(failures))


async def _show_progress(title: str, say: Callable[[str], None]) -> None:
    for seconds in count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await asyncio.sleep(_PROGRESS_SECONDS)
        say(f"{title}: still reading, {seconds} s")
