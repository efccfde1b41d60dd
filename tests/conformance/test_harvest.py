"""What `oarlock harvest` does before Paddle runs, and with the nodes that it gets back."""

import shlex
import signal
import sys
from contextlib import nullcontext

import numpy as np
import pytest

import oarlock_reference
from oarlock_conformance.cases import budget
from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.files import UsageError
from oarlock_conformance.harvest.earlier import OLD_HEADING, Kept, kept_of
from oarlock_conformance.harvest.inputs import Input, feed_for, read_inputs
from oarlock_conformance.harvest.model import find_model
from oarlock_conformance.harvest.privacy import generated_index
from oarlock_conformance.harvest.table import Table
from oarlock_conformance.harvest.trace import Node, Recorded, Trace
from oarlock_conformance.worker.wire import DTYPES, FLOAT8, decode, dtype_named

X = Input("x", [-1, 3], "float32")


@pytest.mark.parametrize("text", ["2,3", "2, 3", "[2, 3]", "(2,3)", "2,3,"])
def test_a_shape_is_filled(text):
    feed = feed_for([X, Input("ids", [40], "int64")], read_inputs([f"x={text}"]))
    assert (feed["x"].shape, feed["x"].dtype, len(np.unique(feed["x"]))) == ((2, 3), "float32", 6)
    assert (set(feed["ids"]), feed["ids"].dtype) == ({0, 1}, "int64")


def test_a_file_gives_its_values_in_any_order_and_byte_order(tmp_path):
    np.save(tmp_path / "é =.npy", np.arange(6, dtype=">f4").reshape(3, 2).T)
    x = feed_for([X], read_inputs([f"x={tmp_path}/é =.npy"]))["x"]
    assert (x.tolist(), x.dtype, x.flags.c_contiguous) == ([[0, 2, 4], [1, 3, 5]], "=f4", True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], r"x has the dynamic shape \[-1, 3\]: give --input x=N,3"),
        *(
            ([option], "give NAME=SHAPE")
            for option in (
                "2,3",
                "x",
                "x=",
                "=2,3",
                "x=-1,3",
                "x=2x3",
                "x=2 3",
                "x=2.0,3",
                "x=2,,3",
            )
        ),
        (["x=2,3", "x=2,3"], "x is given twice"),
        (["y=2,3"], r"no input y; it has x \[-1, 3\]"),
        (["x=2,4"], r"takes the shape \[-1, 3\], not \[2, 4\]"),
        (["x=2,3,1"], "takes the shape"),
        (["x=99999999999,3"], "more than 134217728 items"),
        (["x=absent.npy"], "No such file"),
        (["x=double.npy"], "takes float32, and the file holds float64"),
        (["x=wide.npy"], r"not \[2, 4\]"),
        *(([f"x={name}.npy"], "no whole .npy file") for name in ("objects", "cut", "empty")),
    ],
)
def test_a_faulty_input_is_refused(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("double.npy", np.zeros((2, 3)))
    np.save("wide.npy", np.zeros((2, 4), "float32"))
    np.save("objects.npy", np.full((2, 3), None))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "wide.npy").read_bytes()[:-1])
    (tmp_path / "empty.npy").touch()
    with pytest.raises(UsageError, match=message):
        feed_for([X], read_inputs(options))


def test_a_model_is_found_by_its_file_folder_or_prefix(write, tmp_path):
    files = write("v1.2.json", ""), write("v1.2.pdiparams", "")
    write("config.json", "")
    for path in (files[0], tmp_path, tmp_path / "v1.2"):
        assert find_model(path, None) == files
    write("v1.2.pdmodel", "")
    (tmp_path / "empty").mkdir()
    for path, params, message in [
        (tmp_path, None, "name one model: .*v1.2.json, .*v1.2.pdmodel"),
        (tmp_path / "empty", None, "holds no .pdmodel"),
        (tmp_path / "absent.json", None, "absent.json: No such file"),
        (files[1], None, "is no Paddle model"),
        (files[0], tmp_path / "absent", "absent: No such file"),
        (files[0], tmp_path, "not a plain file"),
    ]:
        with pytest.raises(UsageError, match=message):
            find_model(path, params)


@pytest.fixture
def harvest_with(write):
    """Arguments that run a shell script in place of Python, over the table of an earlier run."""

    def harvest_with(script):
        write("python", f"#!/bin/sh\n{script}").chmod(0o755)
        saved = write("saved.toml", Kept().head)
        return ["harvest", write("m.pdmodel", ""), "--python", "./python", "--save", saved]

    return harvest_with


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ("echo last words >&2; kill -SEGV $$", [], "(Segmentation fault). Its last output:\nlast"),
        ("exec sleep 60", ["--timeout", "0.1"], "no reply within 0.1 s; --timeout allows more"),
        ("echo 7", [], "cannot start Paddle"),
        ("", ["--python", "absent"], "absent cannot start Paddle"),
        (f'exec {shlex.quote(sys.executable)} -I -S "$@"', [], "No module named"),
        ("", ["--save", "python"], "would replace a file that no harvest wrote"),
    ],
)
def test_a_failure_is_explained_and_loses_nothing(
    script, options, message, harvest_with, oarlock, tmp_path
):
    arguments = harvest_with(script)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    run = oarlock(*arguments, *options)
    assert (run.status, message in run.err) == (2, True), run.err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_signal_leaves_no_file_behind(harvest_with, start, eventually, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    process = start(*harvest_with("touch started; exec sleep 60"))
    assert eventually((tmp_path / "started").exists)
    process.send_signal(signal.SIGTERM)
    assert "nothing was written: it was stopped by SIGTERM" in process.communicate()[1]
    assert (process.returncode, (tmp_path / "saved.toml").read_text()) == (143, Kept().head)
    assert list((tmp_path / "scratch").iterdir()) == []


@pytest.fixture
def harvest(tmp_path):
    """Makes and loads the table of nodes, each a name, a type, attributes, X or slots, and Out."""

    def recorded(array):
        number = len(list(tmp_path.glob("*.npy")))
        is_bfloat16 = array.dtype.name == "bfloat16"
        np.save(tmp_path / f"{number}.npy", array.view("uint16") if is_bfloat16 else array)
        return [Recorded(number, str(number), False)]

    def slots(x):
        return {name: recorded(each) for name, each in (x if type(x) is dict else {"X": x}).items()}

    def harvest(*nodes, version="3.3.1", **options):
        nodes = [
            Node(kind, name, "", "", "", attrs, slots(x), {"Out": recorded(out)})
            for name, kind, attrs, x, out in nodes
        ]
        trace, kept = Trace(version, {}, nodes, tmp_path), kept_of(tmp_path / "t.toml")
        table = Table(
            trace, "m.pdmodel", "t", lambda *_: nullcontext(lambda: None), kept, **options
        )
        (tmp_path / "t.toml").write_text(table.text, "utf-8")
        return table, load_cases([tmp_path / "t.toml"])

    return harvest


def transposing(name, x):
    return name, "transpose2", {"axis": [1, 0]}, x, x.T


@pytest.mark.parametrize(
    "dtype", [each for each in DTYPES if each not in ("uint16", *FLOAT8)]
)  # bfloat16's name
def test_generated_values_show_a_misplaced_item(dtype, harvest):
    dtype = dtype_named(dtype)
    _, cases = harvest(*(transposing(str(n), np.zeros((n, 2), dtype)) for n in (2, 1100)))
    for n in (2, 1100):
        inputs = [decode(each.args["x"]) for each in cases if each.args["x"]["shape"][0] == n]
        items = np.stack([each.ravel() for each in inputs], axis=1)
        if n == 2:
            assert len({each.tobytes() for each in items}) == 4
        else:  # no period, and so no shift of a block, can hide
            for shift in range(1, 2100):
                assert (items[shift:] != items[:-shift]).mean() > 0.3


def test_equal_nodes_share_a_case_that_names_each_and_holds_no_value_of_theirs(harvest):
    nodes = [transposing(name, np.full((2, 3), 0.4321 + len(name))) for name in ("a", "bb")]
    table, cases = harvest(*nodes, transposing("c", np.zeros((3, 2))))
    assert [(case.id, case.why) for case in cases] == [
        ("transpose/t:a", "Nodes a, bb of m.pdmodel."),
        ("transpose/t:c", "Node c of m.pdmodel."),
    ]
    assert "4321" not in table.text


def test_a_name_stays_text(harvest):
    names = ['"\n[[case]]\x1b[2J\x7f\u202e', "a/b[0]", "a_b_0_", "层" * 300, "\udcff", ""]
    _, cases = harvest(*(transposing(name, np.zeros((1, n))) for n, name in enumerate(names, 1)))
    assert len(cases) == len(names)
    assert all(case.id.isprintable() and case.why.isprintable() for case in cases)
    assert [case.id for case in cases[1:3]] == ["transpose/t:a_b_0_", "transpose/t:a_b_0_#2"]
    assert cases[1].why == "Node a/b[0] of m.pdmodel."


def test_a_result_that_departs_is_reported_and_not_adopted(harvest):
    x = np.arange(4.0).reshape(2, 2)
    table, (case,) = harvest(
        transposing("right", x),
        ("wrong", "transpose2", {"axis": [1, 0]}, x, x),
        ("refused", "transpose2", {"axis": [0, 0]}, x, x),
    )
    assert [node.name for node, _ in table.departures] == ["wrong", "refused"]
    assert [node.name for node, _ in table.left_out] == ["refused"]
    assert decode(case.expect["paddle-3.3"].outcomes[0].result).tolist() == [[1, 3], [2, 4]]


def test_a_profile_that_refuses_a_node_also_accepts_its_result(harvest):
    _, (case,) = harvest(("e", "expand_v2", {"shape": [2]}, np.array(7.0), np.full(2, 7.0)))
    refusal, result = case.expect["original"].outcomes
    assert (refusal.error, decode(result.result).tolist()) == ("expand_v2.rank_positive", [1, 1])
    assert case.expect["paddle-3.3"].outcomes == [result]


def test_the_largest_nodes_are_left_out_so_that_the_table_loads(harvest, monkeypatch):
    monkeypatch.setattr(budget, "MAX_FILE_ITEMS", 20_000)
    sizes = {"huge": 2**21 + 1, "big": 6000, "middling": 5000, "small": 1}
    table, cases = harvest(*(transposing(name, np.zeros((n, 1))) for name, n in sizes.items()))
    assert [case.id for case in cases] == ["transpose/t:middling", "transpose/t:small"]
    assert {node.name: reason[:9] for node, reason in table.left_out} == dict.fromkeys(
        ["huge", "big"], "too large"
    )


MINE = """
# Mine
[[case]]
op = "shape"
name = "mine"
why = "Node 7 of a bug report."
args.x = { dtype = "int8", data = [1] }
result = "reference"
"""


def test_a_second_harvest_keeps_what_the_user_added_or_changed(harvest, tmp_path):
    nodes = [transposing(name, np.zeros((n, 1))) for n, name in enumerate("abcd", 2)]
    harvest(*nodes)
    path = tmp_path / "t.toml"
    text = path.read_text().replace("Node b of", "Edited, node b of")
    text = text.replace('name = "t:c"', 'name = "t:c" # flaky') + MINE + "# The end\n"
    path.write_bytes(f"# Owner: me\n{text}".replace("\n", "\r\n").encode("utf-8-sig"))
    for _ in range(2):
        _, cases = harvest(nodes[1], transposing("e", np.zeros((9, 1))))
        names = [case.id.partition("/")[2] for case in cases]
        assert names == ["t:b#2", "t:e", "t:b", "t:c", "mine"]
        kept = ["# Owner: me\n", "Edited", "# flaky", MINE, "# The end\n"]
        assert [each for each in kept if path.read_text().count(each) != 1] == []


def test_a_harvest_over_one_of_release_2_keeps_the_users_rows(harvest, write):
    old = MINE.replace("# Mine", "").replace("mine", "t:a_0").replace("7 of", "a/0, b of")
    write("t.toml", f"{OLD_HEADING}# From m.\nformat = 1\n{old}{MINE.replace('# Mine', '')}")
    _, cases = harvest(transposing("c", np.zeros((2, 1))))
    assert [case.id for case in cases] == ["transpose/t:c", "shape/mine"]


def looking_up(ids, padding=-1):
    weight = np.zeros((5000, 1), "float32")
    slots = {"Ids": ids, "W": weight}
    return "e", "lookup_table_v2", {"padding_idx": padding}, slots, weight[ids]


def test_ids_keep_their_repeats_and_padding_and_nothing_else(harvest):
    private = np.array([[4171, 2093, 4171, 3301, 7, 7], [2093, 4171, 1559, 7, 7, 7]])
    table, (case,) = harvest(looking_up(private, 7))
    ids = decode(case.args["ids"])
    assert ((ids == 7) == (private == 7)).all()
    assert sorted(np.unique(ids[ids != 7], return_counts=True)[1]) == [1, 1, 2, 3]
    assert (ids.min(), ids.max(), set(ids.flat) & set(private.flat)) == (0, 4999, {7})
    other = np.array([[12, 12, 90, 12, 7, 7], [55, 90, 34, 7, 7, 7]])
    assert harvest(looking_up(other, 7))[0].text == table.text
    _, (case,) = harvest(looking_up(private, 7), real_indices=True)
    assert decode(case.args["ids"]).tolist() == private.tolist()


@pytest.mark.parametrize(
    ("kind", "index", "attrs"),
    [
        ("gather", [311, -522, 311, 733], {"axis": 0}),
        ("gather", 311, {"axis": 1}),
        ("index_select", [-311, -522], {"dim": -1}),
        ("gather_nd", [[311, -522], [311, -522], [733, 844]], {}),
    ],
)
def test_indices_keep_their_signs_and_repeats(kind, index, attrs, harvest):
    x, index = np.zeros((900, 900), "int8"), np.array(index, "int32")
    slots = {"X": x, "Index": index}
    out = oarlock_reference.run_op(kind, slots, attrs, profile="paddle-3.3")["Out"]
    table, (case, *_) = harvest(("g", kind, attrs, slots, out))
    generated = decode(case.args["index"])
    assert (generated.shape, generated.dtype, table.departures) == (index.shape, index.dtype, [])
    assert not set(generated.flat) & set(index.flat)
    assert (generated < 0).sum() == (index < 0).sum()
    entries = [np.unique(np.atleast_1d(each), axis=0) for each in (generated, index)]
    assert len(entries[0]) == len(entries[1])


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_a_full_axis_can_be_generated(size):
    assert generated_index(np.arange(size), [size], None).tolist() == [*range(size)]
    assert generated_index(np.arange(size), [size], 1).tolist() == [*range(size)]


@pytest.mark.parametrize(("start", "moved"), [(311, 449), (-311, -451), (0, 0), (899, 899)])
def test_an_index_that_is_written_as_a_slice_is_moved(start, moved, harvest):
    x, bounds = np.zeros(900, "float32"), np.array([[start], [start + 1]])
    slots = {"Input": x, "StartsTensor": bounds[0], "EndsTensor": bounds[1]}
    _, (case,) = harvest(("s", "slice", {"axes": [0]}, slots, x[:1]))
    assert [decode(case.args[name]).item() for name in ("starts", "ends")] == [moved, moved + 1]


@pytest.mark.parametrize(("version", "departures"), [("3.0.0", 0), ("3.3.1", 1)])
def test_a_release_between_profiles_may_follow_either(version, departures, harvest):
    x = np.zeros((2, 0))  # a size of 0 is copied from x, until 3.3
    node = "r", "reshape2", {"shape": [0, 0]}, x, x
    assert len(harvest(node, version=version)[0].departures) == departures
