"""Ask a judge about the replies that the rules leave open. Its calls are cached outside the run's counts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from scotoma.core.errors import ModelError
from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.model import Model
from scotoma.core.text import shorten
from scotoma.core.trials import Authority, Verdict
from scotoma.grading.judge import GRADER, Case, judge_parts, read_judgement
from scotoma.inference.cached_model import CachedModel, Reporter, Retrier
from scotoma.inference.token_limit import limit_for
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

_MAX_TOKENS = 64
FAILED = Verdict(GRADER, Status.ERROR, authority=Authority.JUDGE)


class Judgement(NamedTuple):
    verdict: Verdict
    error: str | None = None


WAITING = Judgement(FAILED, "the run stopped before the judge had read the reply")


class Judge:
    def __init__(self, workspace: Workspace, run: RunRecord, model: Model, reporter: Reporter) -> None:
        self._workspace = workspace
        self._cached = CachedModel(workspace, run, model, reporter, role="judge")
        self.reporter = reporter
        temperature = model.temperature
        self.decoding = Decoding(model.max_tokens or _MAX_TOKENS, temperature, 0 if temperature else None)
        self._retrier = Retrier(workspace, self._cached, limit_for(model, self.decoding, _MAX_TOKENS))
        key = model.identity().key(self.decoding.to_dict())
        self.record: dict[str, Any] = {"model": model.spec, "key": key}

    def block_size(self) -> int:
        return self._cached.model.runtime().block_size

    def judgements(self, cases: Sequence[Case]) -> Iterator[tuple[int, Judgement]]:
        """Each case's index and judgement, in any order."""
        requests = [Request((Turn("user", judge_parts(case)),), self.decoding) for case in cases]
        replies = self.replies(requests, lambda index, reply: _judgement(cases[index], reply).error is None)
        return ((index, _judgement(cases[index], reply)) for index, reply in replies)

    def replies(
        self, requests: Sequence[Request], is_useful: Callable[[int, Reply], bool]
    ) -> Iterator[tuple[int, Reply]]:
        """Each request's index and reply, in any order. A useless reply is asked for again next time."""
        askers: dict[Request, list[int]] = {}
        for index, request in enumerate(requests):
            askers.setdefault(request, []).append(index)
        distinct = list(askers)
        found, missing = self._retrier.look_up(distinct, [GRADER] * len(distinct))
        try:
            for number, request, reply, stored, _ in chain(found, self._retrier.ask(missing)):
                indices = askers[distinct[number]]
                if stored is None and is_useful(indices[0], reply):
                    with self._workspace.transaction():
                        self._cached.cache.add(request, reply)
                yield from ((index, reply) for index in indices)
        except ModelError as error:
            raise ModelError(f"the judge failed: {error}") from error


def failure_of(reply: Reply) -> str:
    """Why a judge's reply is of no use."""
    if reply.status is Status.ERROR:
        return f"the judge failed: {reply.error}"
    if reply.status is Status.TRUNCATED:
        return "the judge's reply ended before a verdict; raise -M judge.max_tokens"
    return f'the judge gave no verdict: "{shorten(reply.text, 80)}"'


def _judgement(case: Case, reply: Reply) -> Judgement:
    verdict = read_judgement(case, reply)
    return Judgement(verdict) if verdict else Judgement(FAILED, failure_of(reply))
