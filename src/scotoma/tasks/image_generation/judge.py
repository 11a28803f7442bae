"""Measure a judge on the items' real images, then have it grade the drawn ones."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from scotoma.core.errors import ModelError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.core.trials import Authority, Verdict
from scotoma.grading import grade
from scotoma.grading.judge import GRADER
from scotoma.inference.judge import FAILED, Judge, Judgement, failure_of
from scotoma.store import runs
from scotoma.store.drawings import Drawing, load_drawings
from scotoma.store.runs import RunRecord
from scotoma.store.trials import save_judgement
from scotoma.store.workspace import Workspace
from scotoma.tasks.captioning.check import opens
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT, prompt_of
from scotoma.tasks.image_generation.questions import (
    UNJUDGED,
    Question,
    has_own_question,
    questions_about,
    standings,
    subject_questions,
)

log = logging.getLogger("scotoma")
_WITHHELD = Verdict(GRADER, Status.ANSWERED, authority=Authority.JUDGE)


class _Answer(NamedTuple):
    verdict: Verdict
    reply: Reply

    @property
    def is_useless(self) -> bool:
        """A reply that names no option, such as "I see no dog", is of use: the image does not pass."""
        if self.verdict.status is Status.UNPARSED:
            return not self.reply.text.strip()
        return self.verdict.status is not Status.ANSWERED


class PictureJudge:
    """It measures the judge at once, so that one that cannot work is found before an image is paid for."""

    def __init__(
        self,
        workspace: Workspace,
        run: RunRecord,
        judge: Judge,
        items: Sequence[Item],
        prompts: Collection[object] = (),
    ) -> None:
        """`prompts` are the kinds that are about to be drawn."""
        self._workspace, self._run, self._judge = workspace, run, judge
        self._items = {item.id: item for item in items}
        known = run.state.picture_judge or {}
        self._is_new = known.get("key") != judge.record["key"]
        self._failures: dict[str | None, str] = {}  # by category, why it could not be measured
        stored = {each.condition["prompt"] for each in load_drawings(workspace, run)}
        self._has_implicit = IMPLICIT in stored or IMPLICIT in prompts
        basis = content_key(sorted(self._items), self._has_implicit)
        self._record = known if not self._is_new and known["basis"] == basis else self._measure(basis)

    def grade(self) -> tuple[int, int]:
        """All or nothing. Gives the number of images, and of those whose grade is now another."""
        drawings = [each for each in load_drawings(self._workspace, self._run) if each.picture]
        judgements: dict[str, Judgement] = {}
        asked: dict[str, list[Question]] = {}
        for each in drawings:
            item = self._items[each.item]
            if item.category in self._failures:
                judgements[each.trial] = Judgement(FAILED, self._failures[item.category])
            elif item.category in self._record["unjudged"]:
                judgements[each.trial] = Judgement(_WITHHELD)
            elif each.picture and (self._is_new or each.grade_by(Authority.JUDGE) is None):
                asked[each.trial] = questions_about(item, str(each.condition["prompt"]), each.picture)
        answers = self._ask(asked, "Judging the drawings", keep_useless=False)
        prompts = {each.trial: each.condition["prompt"] for each in drawings}
        understood = self._understood(drawings, answers)
        judgements |= {trial: _judgement(own, prompts[trial] in understood) for trial, own in answers.items()}
        with self._workspace.transaction():
            changed = sum(
                self._save(each, judgements[each.trial]) for each in drawings if each.trial in judgements
            )
            self._run.state.picture_judge = self._record
            runs.save_run(self._workspace, self._run)
        return len(drawings), changed

    def _understood(
        self, drawings: Sequence[Drawing], answers: Mapping[str, Sequence[_Answer]]
    ) -> set[object]:
        """The kinds of prompt on whose question the judge has ever given an answer that could be read."""
        on_real = {
            EXPLICIT: any(self._record["results"].values()),
            IMPLICIT: any(map(any, self._record["subjects"].values())),
        }
        return {prompt for prompt, has_answered in on_real.items() if has_answered} | {
            each.condition["prompt"]
            for each in drawings
            if any(answer.verdict.choice is not None for answer in answers.get(each.trial, ()))
            or (not self._is_new and each.grade_by(Authority.JUDGE) is not None)
        }

    def _save(self, drawing: Drawing, judgement: Judgement) -> bool:
        save_judgement(self._workspace, self._run, drawing.item, drawing.trial, *judgement)
        return judgement.verdict.correct != drawing.grade_by(Authority.JUDGE)

    def _measure(self, basis: str) -> dict[str, Any]:
        items = list(self._items.values())
        subjects = sorted({prompt_of(item, IMPLICIT) for item in items if self._has_implicit} - {""})
        own = {
            item.id: questions_about(item, EXPLICIT, item.pictures[0])
            for item in items
            if item.pictures and has_own_question(item)
        }
        asked = {item.id: own.get(item.id, []) + subject_questions(item, subjects) for item in items}
        answers = self._ask(asked, "Measuring the judge on the real images", keep_useless=True)
        results: dict[str, bool] = {}
        on_subjects: dict[str, list[bool]] = {}
        for item_id, given in answers.items():
            item, count = self._items[item_id], len(own.get(item_id, ()))
            if errors := [each.reply for each in given if each.reply.status is Status.ERROR]:
                if opens(item.pictures[0]):  # else the fault is the image's, and it is left out
                    self._failures[item.category] = failure_of(errors[0])
                continue
            right = [bool(each.verdict.correct) for each in given]
            results |= {item_id: all(right[:count])} if count else {}
            on_subjects |= {item_id: right[count:]} if right[count:] else {}
        if self._failures and not (results or on_subjects):
            raise ModelError(next(iter(self._failures.values())))
        categories = standings([i for i in items if i.category not in self._failures], results)
        unjudged = [row["category"] for row in categories if row["standing"] == UNJUDGED]
        if unjudged:
            names = ", ".join(name or "the items with no category" for name in unjudged)
            log.warning("on the real images the judge does not beat chance, and so will not grade: %s", names)
        return self._judge.record | {
            "basis": None if self._failures else basis,
            "categories": categories,
            "unjudged": unjudged,
            "results": results,
            "subjects": on_subjects,
            "unread": sum(each.verdict.choice is None for given in answers.values() for each in given),
        }

    def _ask(
        self, asked: Mapping[str, Sequence[Question]], activity: str, *, keep_useless: bool
    ) -> dict[str, list[_Answer]]:
        """A block at a time, since a back end keeps the images of only one."""
        names = [name for name, questions in asked.items() if questions]
        answers: dict[str, list[_Answer]] = {}
        size = self._judge.block_size() if names else 1
        for start in range(0, len(names), size):
            block = names[start : start + size]
            with self._judge.reporter.doing(f"{activity}: {start:,} of {len(names):,}"):
                given = iter(self._answers([each for name in block for each in asked[name]], keep_useless))
            answers |= {name: [next(given) for _ in asked[name]] for name in block}
        return answers

    def _answers(self, questions: Sequence[Question], keep_useless: bool) -> list[_Answer]:
        def answer(index: int, reply: Reply) -> _Answer:
            return _Answer(grade(questions[index].item, reply, questions[index].order), reply)

        replies = self._judge.replies(
            [question.request(self._judge.decoding) for question in questions],
            lambda index, reply: keep_useless or not answer(index, reply).is_useless,
        )
        return [answer(*each) for each in sorted(replies, key=lambda each: each[0])]


def _judgement(answers: Sequence[_Answer], is_understood: bool) -> Judgement:
    if useless := [each.reply for each in answers if each.is_useless]:
        return Judgement(FAILED, failure_of(useless[0]))
    if not is_understood:  # it would fail every image, whatever was drawn
        return Judgement(_WITHHELD)
    choices = {each.verdict.choice for each in answers}
    correct = all(each.verdict.correct for each in answers)
    choice = choices.pop() if len(choices) == 1 else None  # an answer that follows the order is none
    return Judgement(Verdict(GRADER, Status.ANSWERED, choice, float(correct), correct, Authority.JUDGE))
