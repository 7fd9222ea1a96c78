"""One read for all the callers who asked while the last one was under way."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_TIMEOUT_S = 4


class Rounds(Generic[Question, Answer]):
    def __init__(
        self,
        read: Callable[[list[Question]], Awaitable[Answer]],
        rest_s: Callable[[int], float] = lambda _: 0,
    ) -> None:
        """Given how many asked in a round, `rest_s` says how soon the next one may begin."""
        self._read = read
        self._rest_s = rest_s
        self._reading = asyncio.Lock()
        self._next: asyncio.Task[Answer | Exception] | None = None
        self._questions: list[Question] = []
        self._rested_at = 0.0

    async def ask(self, question: Question) -> Answer:
        """From a read that begins after this call, and so sees all that was committed before."""
        is_resting = asyncio.get_running_loop().time() < self._rested_at
        if not (self._next or self._reading.locked() or is_resting):
            # A task would cost a lone caller several turns of an event loop that a crowd may fill.
            async with self._reading:
                return await self._read_for([question])
        self._questions.append(question)
        self._next = self._next or asyncio.create_task(self._read_in_turn())
        answer = await asyncio.shield(self._next)
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _read_in_turn(self) -> Answer | Exception:
        """An error is returned, since every caller may have left."""
        async with self._reading:
            await asyncio.sleep(self._rested_at - asyncio.get_running_loop().time())
            questions, self._questions, self._next = self._questions, [], None
            try:
                return await self._read_for(questions)
            except Exception as error:
                return error

    async def _read_for(self, questions: list[Question]) -> Answer:
        self._rested_at = asyncio.get_running_loop().time() + self._rest_s(len(questions))
        async with asyncio.timeout(_TIMEOUT_S):
            return await self._read(questions)
