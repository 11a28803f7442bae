"""Ask a judge about the replies that the rules leave open. Its calls are cached outside the run's counts."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from scotoma.core.errors import ModelError
from scotoma.core.hashing import content_key
from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.model import Model
from scotoma.core.text import shorten
from scotoma.core.trials import Authority, Verdict
from scotoma.engine.asking import Asker, Reporter
from scotoma.grading.judge import GRADER, Case, judge_prompt, read_judgement
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

_MAX_TOKENS = 64
_FAILED = Verdict(GRADER, Status.ERROR, authority=Authority.JUDGE)


class Judgement(NamedTuple):
    verdict: Verdict
    error: str | None = None


WAITING = Judgement(_FAILED, "the run stopped before the judge had read the reply")


class Judge:
    def __init__(self, workspace: Workspace, run: RunRecord, model: Model, reporter: Reporter) -> None:
        self._workspace = workspace
        self._asker = Asker(workspace, run, model, reporter, role="judge")
        temperature = model.temperature
        self._decoding = Decoding(model.max_tokens or _MAX_TOKENS, temperature, 0 if temperature else None)
        key = content_key(model.identity().facts, vars(self._decoding))
        self.record: dict[str, Any] = {"model": model.spec, "key": key}

    def judgements(self, cases: Sequence[Case]) -> Iterator[tuple[int, Judgement]]:
        """Each case's index and judgement, in any order."""
        askers: dict[Request, list[int]] = {}
        for index, case in enumerate(cases):
            askers.setdefault(Request((Turn("user", (judge_prompt(case),)),), self._decoding), []).append(
                index
            )
        missing = []
        for request, indices in askers.items():
            if stored := self._asker.cache.find(request):
                yield from ((index, _judgement(cases[index], stored.reply)) for index in indices)
            else:
                missing.append(request)
        if not missing:
            return
        try:
            with self._asker.asking(missing) as replies:
                for number, reply in replies:
                    judged = [(index, _judgement(cases[index], reply)) for index in askers[missing[number]]]
                    if judged[0][1].error is None:  # a useless reply is asked for again next time
                        with self._workspace.transaction():
                            self._asker.cache.add(missing[number], reply)
                    yield from judged
        except ModelError as error:
            raise ModelError(f"the judge failed: {error}") from error


def _judgement(case: Case, reply: Reply) -> Judgement:
    if verdict := read_judgement(case, reply):
        return Judgement(verdict)
    if reply.status is Status.ERROR:
        return Judgement(_FAILED, f"the judge failed: {reply.error}")
    if reply.status is Status.TRUNCATED:
        return Judgement(_FAILED, "the judge's reply ended before a verdict; raise -M judge.max_tokens")
    return Judgement(_FAILED, f'the judge gave no verdict: "{shorten(reply.text, 80)}"')
