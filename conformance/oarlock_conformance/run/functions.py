"""Judges a backend whose operators are functions, in each form that it has."""

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import Judgement, is_failure, judge, names_right_category
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.run.trial import LEFT_DEAD, Trial, unproven, unsupported


class Functions:
    def __init__(self, backend: Backend, strict: bool) -> None:
        self._backend, self._strict = backend, strict
        self._forms: list[str | None] = [*backend.forms] or [None]
        # How it does on each plainest call while it is healthy, by operator, function and form.
        self._when_healthy: dict[tuple[str, str, str | None], Trial] = {}
        self._has_node: dict[str, bool] = {}

    def try_forms(self, case: Case) -> tuple[Trial, list[Trial]]:
        """The trial that decides the case, and all of them. An unsupported form does not count."""
        if reason := self._backend.why_unsupported(case.op, case.call) or self._lacking(case):
            return unsupported(reason), []
        trials = [self._try_and_weigh(case, form) for form in self._forms]
        return max(trials, key=_gravity), trials

    def judged(self, case: Case, reply: Reply) -> Judgement:
        return judge(case, self._backend.profile, reply, self._strict)

    def _try(self, case: Case, form: str | None) -> Trial:
        reply = self._backend.ask(case, form)
        return Trial(reply, self.judged(case, reply), form)

    def _lacking(self, case: Case) -> str | None:
        """Beside the functions of some operators, `run_op` may or may not have the others."""
        claimed = self._backend.greeting.operators
        if case.call != "run_op" or case.op in claimed or claimed == ["run_op"]:
            return None
        if case.op not in self._has_node:
            replies = (self._backend.ask(self._plainest(case), form) for form in self._forms)
            self._has_node[case.op] = any(reply.status == "result" for reply in replies)
        return None if self._has_node[case.op] else "the backend does not have this operator"

    def _try_and_weigh(self, case: Case, form: str | None) -> Trial:
        """A refusal is followed by the plainest call, which a dead or idle backend gets wrong."""
        backend, key = self._backend, (case.op, case.call, form)
        if backend.is_device and key not in self._when_healthy:  # that spares a slow restart below
            self._when_healthy[key] = self._try(self._plainest(case), form)
        trial = self._try(case, form)
        has_category = names_right_category(case, backend.profile, trial.reply)
        needs_proof = trial.is_passing_refusal and not has_category
        if not (needs_proof or (backend.is_device and trial.reply.status == "refusal")):
            return trial

        plainest, healthy = self._plainest(case), self._when_healthy.get(key)
        if healthy is None or healthy.verdict == "pass":
            now = self._try(plainest, form)
            if is_failure(now.verdict):
                backend.close()
                healthy = healthy or self._try(plainest, form)
            healthy = self._when_healthy[key] = healthy or now
            if healthy.verdict == "pass":
                return trial if now.verdict == "pass" else _left_dead(trial, now)
        return unproven(trial, plainest, healthy) if needs_proof else trial

    def _plainest(self, case: Case) -> Case:
        return self._backend.widened(plainest_case(case.op, as_node=case.call == "run_op"))


def _left_dead(refusal: Trial, attempt: Trial) -> Trial:
    message = (
        f"{LEFT_DEAD}\n"
        f"the refusal: {refusal.reply.message}\n"
        f"then: {attempt.reply.message or attempt.judgement.detail}"
    )
    return Trial(Reply("crash", message=message), Judgement("crash", message), refusal.form)


def _gravity(trial: Trial) -> tuple[bool, bool]:
    return is_failure(trial.verdict), trial.verdict == "pass"
