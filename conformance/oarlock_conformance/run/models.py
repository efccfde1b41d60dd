"""A case as Paddle models, one for each form, and the judging of what is computed from one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from oarlock_conformance.cases.case import GRAPH, Case
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.cases.outputs import result_of_flat
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import Judgement, judge, judge_declared
from oarlock_conformance.run.protocol import Reply, two_calls
from oarlock_conformance.worker.offer import RUN_MODEL
from oarlock_conformance.worker.wire import DTYPES, Tensor, encode
from oarlock_reference import OperatorError

Shape = list[int | str | None] | None
Dtype = Literal[DTYPES] | None  # type: ignore[valid-type]


class Model(NamedTuple):
    form: str
    path: Path
    source: str  # the Python that built it
    feed: dict[str, Tensor]
    before: "Model | None" = None  # the one that runs first. It has the same path if it is the same


class Unsaved(NamedTuple):
    form: str
    reason: str
    is_excused: bool = True  # no user could save it either


class PaddleFailedError(Exception):
    """Paddle gave no answer, as when it times out, so the form is neither judged nor excused."""


class Computed(msgspec.Struct, forbid_unknown_fields=True):
    outputs: list[Any]
    declared: list[tuple[Shape, Dtype]] | None = None
    kernels: dict[str, list[str]] | None = None  # on a Paddle device: its "own", and the "cpu"'s


def saved_models(
    paddle: Backend, case: Case, forms: Sequence[str], folder: Path
) -> Iterator[Model | Unsaved]:
    """Those of these forms that the case has."""
    for model in _saved_alone(paddle, case, forms, folder):
        if case.before is None or isinstance(model, Unsaved):
            yield model
            continue
        earlier = msgspec.structs.replace(case, args=case.before)
        for first in _saved_alone(paddle, earlier, [model.form], folder / model.form / "before"):
            if isinstance(first, Unsaved):
                yield first
            else:
                path = model.path if first.source == model.source else first.path
                yield model._replace(before=first._replace(path=path))


def _saved_alone(
    paddle: Backend, case: Case, forms: Sequence[str], folder: Path
) -> Iterator[Model | Unsaved]:
    for form in forms:
        suffix, *ways = form.split("-")
        dynamic, fed = "dynamic" in ways, "fed" in ways
        if case.large:
            yield Unsaved(form, "a large case is not saved as a model")
            continue
        path = folder / form / f"model.{suffix}"
        if case.call == GRAPH:
            if fed:
                continue
            graph = Graph.of(case)
            try:
                values = graph.values(paddle.profile)
            except OperatorError as error:  # as when the backend follows another profile
                yield Unsaved(form, f"this Paddle has other rules: {error}")
                continue
            call, args = "save_graph", case.args | {"values": encode(values)}
        else:
            call, args = "save", {"op": case.op, "arguments": {"map": case.args}, "fed": fed}
            args["declared"] = encode(case.declared)
        reply = paddle.send(
            case.id, {"call": call, "args": args | {"model": str(path), "dynamic": dynamic}}
        )
        if reply.status == "unsupported":
            yield Unsaved(form, reply.message)
        elif reply.status == "refusal":
            yield Unsaved(form, reply.message.partition(": ")[2], is_excused=False)
        elif reply.status != "result":
            raise PaddleFailedError(f"Paddle failed to save the {form} model: {reply.message}")
        elif reply.value:
            yield Model(form, path, **reply.value)


def run_model(backend: Backend, case: Case, model: Model) -> Reply:
    def arguments(own: Model) -> dict[str, Any]:
        return {"model": str(own.path), "feed": encode(own.feed)}

    request = {"call": RUN_MODEL, "args": arguments(model)}
    return backend.send(
        case.id, *(two_calls(request, arguments(model.before)) if model.before else [request])
    )


def read_computed(reply: Reply) -> Computed | Reply:
    """A reply stands for a value of the wrong form."""
    try:
        value = reply.value if isinstance(reply.value, dict) else {"outputs": reply.value}
        computed = msgspec.convert(value, Computed)
        if computed.declared is not None and len(computed.declared) != len(computed.outputs):
            raise msgspec.ValidationError("`declared` needs one entry for each output")
    except msgspec.ValidationError as error:
        message = f"{RUN_MODEL} must give a list of outputs, or `outputs` and `declared`: {error}"
        return Reply("broken", message=message)
    return computed


def judge_model(case: Case, profile: str, reply: Reply, strict: bool) -> tuple[Reply, Judgement]:
    """Gives the reply too, with the model's outputs as the case's function would return them."""
    computed = read_computed(reply) if reply.status == "result" else reply
    if isinstance(computed, Reply):
        return computed, judge(case, profile, computed, strict)
    if computed.kernels and (on_cpu := computed.kernels.get("cpu")):
        reason = f"Paddle runs its kernel {on_cpu[0]} on the CPU"
        return Reply("unsupported", message=reason), Judgement("unsupported", reason)
    reply = msgspec.structs.replace(
        reply, value=result_of_flat(case.op, case.call, computed.outputs, case.args.get("type", ""))
    )
    judgement = judge(case, profile, reply, strict)
    if judgement.verdict == "pass":
        judgement = judge_declared(computed.outputs, computed.declared or [])
    return reply, judgement


def paddles_objection(
    paddle: Backend, case: Case, profile: str, model: Model, in_category: bool = False
) -> str | None:
    """How Paddle itself departs from the case on this model, if it does.

    Any refusal shows that the input is bad, so its category counts only when that is in question.
    """
    reply = run_model(paddle, case, model)
    reply.category = reply.category if in_category else None
    if reply.status == "unsupported":
        return reply.message
    if reply.status not in ("result", "refusal"):
        raise PaddleFailedError(f"Paddle failed to run the {model.form} model: {reply.message}")
    if reply.status == "refusal" and not case.expect[profile].outcomes[0].error:
        return f"Paddle refuses the model\n{reply.message}"
    _, judgement = judge_model(case, profile, reply, strict=False)
    if judgement.verdict == "pass":
        return None
    return f"Paddle's own run of the model gets {judgement.verdict}\n{judgement.detail}"
