"""Judges a backend whose operators are functions, in each form that it has."""

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import Judgement, is_failure, judge, names_right_category
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.run.trial import Trial, unproven, unsupported


class Functions:
    def __init__(self, backend: Backend, strict: bool) -> None:
        self._backend, self._strict = backend, strict
        self._forms: list[str | None] = [*backend.greeting.forms] or [None]
        # The plainest calls that it does not get right, by operator, function and form.
        self._unable: dict[tuple[str, str, str | None], Trial] = {}
        self._has_node: dict[str, bool] = {}

    def try_forms(self, case: Case) -> tuple[Trial, list[Trial]]:
        """The trial that decides the case, and all of them. An unsupported form does not count."""
        if reason := self._backend.why_unsupported(case.op, case.call) or self._lacking(case):
            return unsupported(reason), []
        trials = [self._weighed(case, self._try(case, form)) for form in self._forms]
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
            plainest = self._backend.widened(plainest_case(case.op, as_node=True))
            replies = (self._backend.ask(plainest, form) for form in self._forms)
            self._has_node[case.op] = any(reply.status == "result" for reply in replies)
        return None if self._has_node[case.op] else "the backend does not have this operator"

    def _weighed(self, case: Case, trial: Trial) -> Trial:
        """A refusal is followed by the plainest call, which a dead or idle backend gets wrong."""
        backend = self._backend
        needs_proof = trial.is_passing_refusal and not names_right_category(
            case, backend.profile, trial.reply
        )
        if not (needs_proof or (backend.is_device and trial.reply.status == "refusal")):
            return trial
        plainest = backend.widened(plainest_case(case.op, as_node=case.call == "run_op"))
        key = case.op, plainest.call, trial.form
        if key not in self._unable:
            attempt = after_refusal = self._try(plainest, trial.form)
            if is_failure(attempt.verdict):
                backend.close()
                attempt = self._try(plainest, trial.form)
            if attempt.verdict == "pass":
                return trial if attempt is after_refusal else _left_dead(trial, after_refusal)
            self._unable[key] = attempt
        return unproven(trial, plainest, self._unable[key]) if needs_proof else trial


def _left_dead(refusal: Trial, attempt: Trial) -> Trial:
    message = (
        "after its refusal it failed the operator's plainest call, which a new process gets right\n"
        f"the refusal: {refusal.reply.message}\n"
        f"then: {attempt.reply.message or attempt.judgement.detail}"
    )
    return Trial(Reply("crash", message=message), Judgement("crash", message), refusal.form)


def _gravity(trial: Trial) -> tuple[bool, bool]:
    return is_failure(trial.verdict), trial.verdict == "pass"
