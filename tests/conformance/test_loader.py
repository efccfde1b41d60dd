import codecs
import os
import unicodedata

import pytest

from oarlock_conformance.adapters.arrays import owns_its_memory
from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.files import UsageError
from oarlock_conformance.worker.layouts import LAYOUTS
from oarlock_conformance.worker.wire import decode

ROW = {
    "name": '"n"',
    "why": '"w"',
    "args.x": '{ dtype = "int8", data = [1] }',
    "args.shape": "[1]",
    "result": '"reference"',
}


@pytest.fixture
def load(write):
    def load(changes):
        lines = [f"{key} = {value}\n" for key, value in (ROW | changes).items() if value]
        return load_cases([write("expand_v2.toml", "format = 1\n[[case]]\n" + "".join(lines))])

    return load


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reslt": "1"}, "unknown field `reslt`"),
        ({"why": None}, "`why`"),
        ({"level": '"optional"'}, "level"),
        ({"op": '"expand"'}, "no operator 'expand'"),
        ({"call": '"concat"'}, "`call` has 'concat'"),
        ({"args.shap": "[1]"}, "`args` has 'shap'"),
        ({"args.shape": None}, "`args.shape` is missing"),
        ({"args.shape": "2026-01-01"}, "args.shape: 2026-01-01 is not a value"),
        ({"args.shape": "[0]"}, "result: the reference refuses"),
        ({"args.shape": "[3000, 3000]"}, "result: a case may hold"),
        ({"args.x": '{ dtype = "int8", dta = [1] }'}, "args.x: .*unknown field `dta`"),
        ({"args.x": '{ dtype = "int8", data = [300] }'}, "args.x: 300 does not fit int8"),
        ({"args.x": '{ dtype = "int8", data = [1.0] }'}, "args.x: .* holds 1.0"),
        ({"args.x": '{ dtype = "int8", data = [true] }'}, "args.x: .* holds True"),
        ({"args.x": '{ dtype = "float16", data = [1e9] }'}, "args.x: a value does not fit"),
        ({"args.x": '{ dtype = "int8", data = [[1], [2, 3]] }'}, "args.x: .* ragged"),
        ({"args.x": '{ dtype = "int8", data = [1], shape = [2] }'}, "args.x: cannot reshape"),
        ({"args.x": '{ dtype = "int8", bits = ["0x100"] }'}, "args.x: int too big"),
        ({"args.x": '{ dtype = "int", data = [1] }'}, "args.x: `dtype` is 'int'"),
        ({"args.x": "{ data = [1] }"}, "args.x: `dtype` is missing"),
        ({"args.x": '{ dtype = "int8", shape = [2] }'}, "args.x: a tensor takes"),
        (
            {"args.x": '{ dtype = "int8", shape = [99999, 99999], start = 0 }'},
            "args.x: a case may hold",
        ),
        ({"args.x": "{ many = 9999, of = { many = 9999, of = 1 } }"}, "args.x: a case may hold"),
        ({"error": '"expand_v2.size_not_zero"'}, "either `result` or `error`"),
        ({"result": None}, "give one of"),
        ({"result": None, "error": '"expand_v2.zero"'}, "`error` is 'expand_v2.zero'"),
        ({"profiles.paddle-9.level": '"safety"'}, "`profiles` has 'paddle-9'"),
        ({"layouts": '["sideways"]'}, "`layouts` has 'sideways'"),
        ({"result": "[1, 1]"}, "result: a result needs its dtype"),
        ({"result": "[]"}, "result: a result needs its dtype"),
        ({"result": "1"}, "result: a result needs its dtype"),
        ({"result": "{ map = { Out = [[1], [1]] } }"}, "result: a result needs its dtype"),
        ({"result": "{ tuple = [[[1]], [[0, 1]]] }"}, "result: a result needs its dtype"),
        ({"result": '"Reference"'}, "result: 'Reference' is no result"),
        ({"result": None, "outcomes": "[{ result = [1] }]"}, "a result needs its dtype"),
        ({"profiles.'paddle-3.3'.result": "[1]"}, "paddle-3.3: result: a result needs its dtype"),
        ({"result": None, "error": '"concat.same_rank"'}, "no rule of expand_v2"),
        ({"ladder": "true"}, "`ladder` needs a formula"),
        ({"ladder": "[]"}, "ladder"),
        ({"args.x": "{ none = false }"}, "`none` can only be true"),
        ({"ladder": "[9999999]", "args.shape": '["n"]'}, "result: a case may hold"),
        ({"args.x": '{ dtype = "int64", shape = [2097153], start = 0 }'}, "args.x: .* 16 MiB"),
        (
            {"args.x": '{ dtype = "complex128", data = [1] }', "args.shape": "[1048577]"},
            "result: .* 16 MiB",
        ),
        ({"args.shape": "{ many = 3, of = 1, odd = 2 }"}, "`odd` needs `places = true`"),
        ({"args.x": '{ dtype = "int8", data = [1], cycle = true }'}, "`cycle` needs `shape`"),
        ({"args.x": '{ dtype = "int8", shape = [1], data = [], cycle = true }'}, "one or more"),
        ({"args.x": '{ dtype = "bfloat16", data = [1e39] }'}, "a value does not fit"),
        (
            {
                "args.x": '{ dtype = "int8", data = [1], object = 1 }',
                "args.shape": '{ dtype = "int8", data = [2], object = 1 }',
            },
            "args.shape: it differs from another tensor",
        ),
    ],
)
def test_a_faulty_row_is_refused_with_its_file_case_and_field(changes, message, load):
    with pytest.raises(UsageError, match=f"expand_v2.toml: case 'n': .*{message}"):
        load(changes)


@pytest.mark.parametrize("escape", ["FFFF", "00A0", "200B", "202E", "2028", "007F"])
def test_a_name_holds_no_hidden_character(escape, load):
    with pytest.raises(UsageError, match=rf"`name` holds U\+{escape}"):
        load({"name": f'"a\\u{escape}b"'})


def test_a_name_may_hold_a_joiner(load):
    assert load({"name": r'"a\u200cb"'})[0].id == "expand_v2/a\u200cb"


HUGE_AND_EMPTY = '{ dtype = "int64", shape = [2147483648, 0] }'


@pytest.mark.parametrize(
    ("op", "fields", "outcome"),
    [
        (
            "sequence_enumerate",
            f"args.x = {{ dtype = 'int64', data = [[1]], lod = [{HUGE_AND_EMPTY}] }}\n"
            "args.win_size = 2",
            "a case may hold",
        ),
        (
            "sequence_enumerate",
            f"args.x.tuple = [[[1]], {HUGE_AND_EMPTY}]\nargs.win_size = 2",
            "the reference refuses",
        ),
        ("concat", f"args.xs = {{ many = 99999, of = '{'s' * 99999}' }}", "`many` may copy"),
        (
            "concat",
            f"args.xs = {{ many = 9999, of = {{ dtype = 'int8', data = [{'[],' * 99999}] }} }}",
            "`many` may copy",
        ),
        (
            "concat",
            "large = true\n"
            "args.xs = [{ dtype = 'int8', shape = [99999999999], data = [1], cycle = true }]",
            "16 GiB",
        ),
        (
            "gather_tree",
            "args.ids = { dtype = 'int64', shape = [0, 536870912, 536870912] }\n"
            "args.parents = { dtype = 'int64', shape = [0, 536870912, 536870912] }\n"
            "error = 'gather_tree.ids_not_null'\n"
            "profiles.'paddle-3.3'.result = 'reference'",
            "loaded",
        ),
        (
            "hash",
            "args.x = { dtype = 'int64', shape = [1, 20000], start = 0 }\n"
            "args.num_hash = 20000\nargs.mod_by = 7",
            "each of the reference's steps counts",
        ),
        (
            "unsqueeze",
            "args.x = { dtype = 'int8', data = [1] }\nargs.axes = { many = 2000000, of = 0 }",
            "no array can have rank 2000001",
        ),
        (
            "split",
            "args.x = { dtype = 'int8', shape = [0] }\nargs.num_or_sections = 1048576",
            "each of the reference's steps counts",
        ),
    ],
    ids=["lod", "lod-array", "string", "list", "large", "no-steps", "hash", "axes", "pieces"],
)
def test_a_short_table_cannot_ask_for_a_huge_job(op, fields, outcome, write, python):
    result = "" if "error" in fields else "result = 'reference'"
    table = write(f"{op}.toml", f"format = 1\n[[case]]\nname='n'\nwhy='w'\n{fields}\n{result}")
    code = """
import pathlib, resource, sys
from oarlock_conformance.cases.tables import load_cases
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
load_cases([pathlib.Path(sys.argv[1])])
sys.exit("loaded")
"""
    run = python("-c", code, table, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert outcome in run.stderr.splitlines()[-1]


@pytest.fixture
def heavy(write):
    """Short tables whose cases come to 600 MB as they travel."""
    x = '{ dtype = "int64", shape = [500000], start = 0 }'
    row = '[[case]]\nname = "{}"\nwhy = "w"\nop = "flatten"\nargs.x = {x}\nresult = {x}\n'
    rows = [[row.format(f"{table}-{n}", x=x) for n in range(19)] for table in range(2)]
    return [write(f"{n}.toml", "format = 1\n" + "".join(own)) for n, own in enumerate(rows)]


def check_within(megabytes, python, *arguments):
    code = f"""
import resource, sys
from oarlock_conformance.cli import main
resource.setrlimit(resource.RLIMIT_DATA, ({megabytes} << 20, resource.RLIM_INFINITY))
sys.exit(main(["check", "numpy", *sys.argv[1:]]))
"""
    return python("-c", code, *arguments, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def test_a_case_is_built_when_it_is_run(heavy, python, trio):
    tables = [word for table in heavy for word in ("--cases", table)]
    run = check_within(300, python, *tables, *trio, "--write-known", "k.toml")
    assert (run.returncode, "38 unsupported" in run.stdout) == (0, True), run.stderr


def test_running_out_of_memory_is_a_message(load, python, tmp_path):
    refused = {"result": None, "error": '"expand_v2.size_matches"'}
    load({"args.x": '{ dtype = "int8", shape = [4000000], seed = 0, low = 0, high = 9 }'} | refused)
    run = check_within(120, python, "--cases", "expand_v2.toml")
    assert (run.returncode, run.stderr) == (2, "oarlock: this command ran out of memory\n")


def test_a_mistake_that_only_the_reference_finds_loses_no_verdict(oarlock, trio, write):
    lines = [f"{key} = {value}\n" for key, value in (ROW | {"args.shape": "[0]"}).items()]
    table = write("expand_v2.toml", "format = 1\n[[case]]\n" + "".join(lines))
    run = oarlock("check", "oarlock", *trio, "--cases", table)
    assert (run.status, len(run.verdicts), run.report["incomplete"]) == (2, 3, True)
    assert "case 'n': result: the reference refuses" in run.err


def test_a_ladder_and_places_multiply_the_row(load):
    changes = {"ladder": "[2, 5]", "places": "true"}
    cases = load(changes | {"args.shape": '{ many = 3, of = 1, odd = "2n-1" }'})
    assert {case.id.partition("[")[2]: case.args["shape"] for case in cases} == {
        "first,n=2]": [3, 1, 1],
        "first,n=5]": [9, 1, 1],
        "middle,n=2]": [1, 3, 1],
        "middle,n=5]": [1, 9, 1],
        "last,n=2]": [1, 1, 3],
        "last,n=5]": [1, 1, 9],
    }


def test_tensors_of_one_object_arrive_as_one(load):
    size = '{ dtype = "int32", data = [1], object = 7 }'
    (case,) = load({"args.x": size, "args.shape": f'[{size}, {{ dtype = "int32", data = [1] }}]'})
    args = decode({"map": case.args})
    assert [size is args["x"] for size in args["shape"]] == [True, False]


@pytest.mark.parametrize("large", ["false", "true"])
def test_a_cycle_fills_the_shape_and_travels_short_in_a_large_case(large, load):
    x = '{ dtype = "int8", shape = [2, 2], data = [1, 2, 3], cycle = true }'
    (case,) = load({"args.x": x, "large": large, "result": x})
    assert decode(case.args["x"]).tolist() == [[1, 2], [3, 1]]
    assert case.args["x"]["hex"] == ("010203" if large == "true" else "01020301")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "format = 1"),
        (b"format = 2", "the file has 2"),
        (b"format = 1\n[[cases]]", "unknown field `cases`"),
        (b"format = 1\n[[case]\n", "line 2"),
        ("format =\xa01".encode(), r"line 1.*xa01"),
        (b"format = 1 # caf\xe9", "saved as UTF-8"),
        ("format = 1".encode("utf-16"), "saved as UTF-8"),
        (b"format = 1\n[[case]]\nname='n'\nwhy='w'\nargs={}", "`op` is missing"),
        (b"a = " + b"[" * 100_000, "nested too deeply"),
        (b"a." * 100_000 + b"b = 1", "nested too deeply"),
        (b"#" * (4 * 2**20 + 1), "larger than 4 MiB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_faulty_file_is_refused(content, message, tmp_path):
    (tmp_path / "t.toml").write_bytes(content)
    with pytest.raises(UsageError, match=f"t.toml: .*{message}"):
        load_cases([tmp_path / "t.toml"])


def test_a_table_as_windows_saves_it(trio, tmp_path):
    saved = tmp_path / unicodedata.normalize("NFD", "mes cas é.toml")
    saved.write_bytes(codecs.BOM_UTF8 + trio[1].read_bytes().replace(b"\n", b"\r\n"))
    assert load_cases([saved]) == load_cases([trio[1]])
    with pytest.raises(UsageError, match="two cases expand_v2/valid"):
        load_cases([tmp_path])


def test_a_row_stands_for_each_dtype_and_layout(load):
    cases = load(
        {
            "args.x": "{ data = [1] }",
            "dtypes": '["int8", "bool"]',
            "layouts": '["strided", "swapped"]',
        }
    )
    assert [(case.id, case.own_api) for case in cases] == [
        (f"expand_v2/n[{dtype},{layout}]", layout == "swapped")
        for dtype in ("int8", "bool")
        for layout in ("strided", "swapped")
    ]


def test_the_generator_is_splitmix64(load):
    x = '{ dtype = "uint64", shape = [2], seed = 0, low = 0, high = 18446744073709551616 }'
    (case,) = load({"args.x": x, "args.shape": "[2]"})
    assert decode(case.args["x"]).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize("layout", [*LAYOUTS][1:])
def test_a_layout_changes_the_memory_and_not_the_values(layout):
    plain = {"dtype": "int16", "shape": [2, 2, 3], "hex": "010002000300" * 4}
    tensor = decode(plain | {"layout": layout})
    assert tensor.tolist() == [[[1, 2, 3]] * 2] * 2
    assert not (owns_its_memory(tensor) and tensor.flags.aligned and tensor.dtype.isnative)


def test_channels_last_has_the_strides_of_an_image():
    tensor = {"dtype": "int8", "shape": [2, 3, 4, 5], "hex": "00" * 120, "layout": "channels-last"}
    assert decode(tensor).strides == (60, 1, 15, 3)
