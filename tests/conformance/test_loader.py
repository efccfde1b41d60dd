import codecs
import unicodedata

import pytest

from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.files import UsageError
from oarlock_conformance.worker.wire import LAYOUTS, decode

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
        ({"args.shape": "[2000, 2000]"}, "result: a case may hold"),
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
    ],
)
def test_a_faulty_row_is_refused_with_its_file_case_and_field(changes, message, load):
    with pytest.raises(UsageError, match=f"expand_v2.toml: case 'n': .*{message}"):
        load(changes)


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
    plain = {"dtype": "int16", "shape": [2, 3], "hex": "010002000300" * 2}
    tensor = decode(plain | {"layout": layout})
    assert tensor.tolist() == [[1, 2, 3]] * 2
    assert not (tensor.flags.c_contiguous and tensor.flags.aligned and tensor.dtype.isnative)
