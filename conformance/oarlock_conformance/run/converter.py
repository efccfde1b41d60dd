"""Judges a converter on a case, by giving it a model of each form."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.graphs import operators_in
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import Judgement, is_failure, names_right_category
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
from oarlock_conformance.run.trial import NO_CHOSEN_FORM, Trial, unproven, unsupported
from oarlock_conformance.worker.offer import forms_of


class Converter:
    def __init__(self, backend: Backend, paddle: Backend, strict: bool) -> None:
        self._backend, self._paddle, self._strict = backend, paddle, strict
        self._plainest: dict[str, list[Trial]] = {}

    def try_forms(self, case: Case) -> tuple[Trial, list[Trial]]:
        """The trial that decides the case, and that of each form that counts."""
        trials, excuses = [], []
        try:
            for op in operators_in(case):
                if reason := self._backend.why_unsupported(op, case.call) or self.lacking(op):
                    return unsupported(reason), []
            for model in self._models(case, self._forms_for(case)):
                trial = self._try(case, model)
                if isinstance(trial, str):
                    excuses.append(trial)
                else:
                    trials.append(self._weighed(case, trial))
        except PaddleFailedError as error:
            trials.append(unsupported(str(error)))
        if not trials:
            lead = [NO_CHOSEN_FORM] if self._backend.target.forms else []
            reason = "\n".join([*lead, *excuses[:1]]) or "Paddle saves no format that it reads"
            return unsupported(reason), []
        return max(trials, key=_gravity), trials

    def judged(self, case: Case, reply: Reply) -> Judgement:
        return judge_model(case, self._backend.profile, reply, self._strict)[1]

    def _forms_for(self, case: Case) -> list[str]:
        """A case that names its forms gets their like in another format, if it must."""
        offered = self._backend.model_forms
        if self._backend.target.forms or not case.forms:
            return offered
        ways = [form.partition("-")[2] for form in case.forms]
        own = [form for form in offered if form in case.forms]
        return own or [form for form in offered if form.partition("-")[2] in ways]

    def _models(self, case: Case, forms: Sequence[str]) -> Iterator[Model | Unsaved]:
        with tempfile.TemporaryDirectory(prefix="oarlock-") as folder:
            yield from saved_models(self._paddle, case, forms, Path(folder))

    def _try(self, case: Case, model: Model | Unsaved) -> Trial | str:
        """Or the reason that this form does not count."""
        if isinstance(model, Unsaved):
            return model.reason if model.is_excused else unsupported(model.reason)
        profile, reply = self._backend.profile, run_model(self._backend, case, model)
        expected = case.expect[profile]
        is_owed = expected.level == "required" and not any(each.error for each in expected.outcomes)
        if (
            reply.status == "unsupported" and is_owed and self._backend.paddle
        ):  # since it has the operator
            reply = Reply("refusal", message=reply.message)
        trial = Trial(*judge_model(case, profile, reply, self._strict), model.form, model.source)
        if reply.status == "result" and trial.verdict == "pass":
            return trial
        in_category = trial.verdict == "wrong-error"
        return paddles_objection(self._paddle, case, profile, model, in_category) or trial

    def _weighed(self, case: Case, trial: Trial) -> Trial:
        profile = self._backend.profile
        if not trial.is_passing_refusal or names_right_category(case, profile, trial.reply):
            return trial
        attempts = self._attempts_at_plainest(case.op)
        if any(attempt.verdict == "pass" for attempt in attempts):
            return trial
        attempt = attempts[0] if attempts else unsupported("Paddle saves no model of it")
        return unproven(trial, plainest_case(case.op), attempt)

    def lacking(self, op: str) -> str | None:
        """Without a list, it says so by calling the operator's plainest model unsupported."""
        if self._backend.greeting.operators:
            return None
        attempts = self._attempts_at_plainest(op)
        if not attempts or any(attempt.verdict != "unsupported" for attempt in attempts):
            return None
        return f"it says that it lacks the operator\n{attempts[0].reply.message}"

    def _attempts_at_plainest(self, op: str) -> list[Trial]:
        """On each form, up to the first that it gets right."""
        if op not in self._plainest:
            plainest, attempts = self._backend.widened(plainest_case(op)), []
            for model in self._models(plainest, forms_of(self._backend.greeting.model_formats)):
                if isinstance(model, Model):
                    reply = run_model(self._backend, plainest, model)
                    attempts.append(Trial(reply, self.judged(plainest, reply), model.form))
                    if attempts[-1].verdict == "pass":
                        break
            self._plainest[op] = attempts
        return self._plainest[op]


def _gravity(trial: Trial) -> tuple[bool, bool]:
    return is_failure(trial.verdict), trial.verdict != "pass"
