"""Judges a converter on a case, by giving it a model of each form."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from oarlock_conformance.cases.case import Case
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import Judgement, Verdict, is_failure
from oarlock_conformance.run.models import (
    Model,
    PaddleFailedError,
    Unsaved,
    judge_model,
    paddles_objection,
    run_model,
    saved_models,
)
from oarlock_conformance.run.protocol import Reply


class Trial(NamedTuple):
    reply: Reply
    judgement: Judgement
    model: Model | None = None


class Converter:
    def __init__(self, backend: Backend, paddle: Backend, strict: bool) -> None:
        self._backend, self._paddle, self._strict = backend, paddle, strict
        self._lacks: dict[str, str | None] = {}

    def try_forms(self, case: Case) -> tuple[Trial, dict[str, Verdict]]:
        """The trial that decides the case, and the verdict on each form that counts."""
        trials, excuses = [], []
        try:
            if reason := self._backend.why_unsupported(case.op, case.call) or self._lacking(case):
                return _unsupported(reason), {}
            for model in self._models(case):
                trial = self._try(case, model)
                if isinstance(trial, str):
                    excuses.append(trial)
                    continue
                trials.append(trial)
                if trial.judgement.verdict in ("crash", "timeout"):  # each costs a new process
                    break
        except PaddleFailedError as error:
            trials.append(_unsupported(str(error)))
        if not trials:
            return _unsupported(
                excuses[0] if excuses else "Paddle saves no format that it reads"
            ), {}
        verdicts = {each.model.form: each.judgement.verdict for each in trials if each.model}
        return max(trials, key=_gravity), verdicts

    def _models(self, case: Case, plainest: bool = False) -> Iterator[Model | Unsaved]:
        formats = self._backend.greeting.model_formats
        with tempfile.TemporaryDirectory(prefix="oarlock-") as folder:
            yield from saved_models(self._paddle, case, formats, Path(folder), plainest)

    def _try(self, case: Case, model: Model | Unsaved) -> Trial | str:
        """Or the reason that this form does not count."""
        if isinstance(model, Unsaved):
            return model.reason if model.is_excused else _unsupported(model.reason)
        profile, reply = self._backend.profile, run_model(self._backend, case, model)
        expected = case.expect[profile]
        is_owed = expected.level == "required" and not expected.outcomes[0].error
        if reply.status == "unsupported" and is_owed:  # since it has the operator
            reply = Reply("refusal", message=reply.message)
        reply, judgement = judge_model(case, profile, reply, self._strict)
        trial = Trial(reply, judgement, model)
        if reply.status == "result" and judgement.verdict == "pass":
            return trial
        in_category = judgement.verdict == "wrong-error"
        return paddles_objection(self._paddle, case, profile, model, in_category) or trial

    def _lacking(self, case: Case) -> str | None:
        """One that does not list its operators lacks those whose plainest model it turns down."""
        if not self._backend.greeting.operators and case.op not in self._lacks:
            self._lacks[case.op] = self._probe(case)
        return self._lacks.get(case.op)

    def _probe(self, case: Case) -> str | None:
        messages = []
        for model in self._models(case, plainest=True):
            if isinstance(model, Model):
                reply = run_model(self._backend, case, model, abort_refuses=True)
                if reply.status not in ("refusal", "abort", "unsupported"):
                    return None
                messages.append(reply.message)
        reason = "it lacks the operator: it takes no form of the plainest model"
        return f"{reason}\n{messages[0]}" if messages else None


def _unsupported(reason: str) -> Trial:
    return Trial(Reply("unsupported", message=reason), Judgement("unsupported", reason))


def _gravity(trial: Trial) -> tuple[bool, bool]:
    return is_failure(trial.judgement.verdict), trial.judgement.verdict != "pass"
