import io
import json
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from cvd_core import limits
from cvd_core.errors import InputError, LimitError
from cvd_core.files import InputFile
from cvd_core.records.reader import read_records
from cvd_core.records.spreadsheet import to_csv
from cvd_core.records.tables import read_table
from tests.records.tables import csv_file, read_text, text_file, xlsx_file

TABLE = pd.DataFrame(
    {
        "id": ["007", "8"],
        "age": [61, 48],
        "sex": ["male", "female"],
        "ratio": [1.25, None],
        "count": [1500, 2],
    }
)
PLAIN = "id,age,sex,ratio,count\n007,61,male,1.25,1500\n8,48,female,,2\n"


def saved(book):
    book.save(buffer := io.BytesIO())
    return InputFile("table.xlsx", buffer.getvalue())


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ", "),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace(",,", ",N/A,").replace("1500", '"1,500"'),
        "sep=;\n" + PLAIN.replace(",", ";").replace("1.25", "1,25").replace("1500", "1.500"),
        "Clinic export,,,,\nPrinted,2024,,,\n\n" + PLAIN + ",,,,\n\n",
        PLAIN.replace("\n8", "\nid,age,sex,ratio,count\n8"),
        "id age sex ratio count\n007  61 male 1.25 1500\n8 48 female ? 2\n",
        *(TABLE.to_json(orient=layout) for layout in ("records", "columns", "split")),
        TABLE.to_json(orient="index"),
        TABLE.to_json(orient="table", index=False),
        TABLE.to_json(orient="records", lines=True),
        json.dumps(TABLE.to_dict("list")),
        json.dumps({"exported": "today", "patients": TABLE.to_dict("records")}),
    ],
)
def test_every_spelling_gives_the_same_table(text):
    pd.testing.assert_frame_equal(read_table(text_file(text)), TABLE)


def test_a_workbook_gives_its_table_of_patients():
    notes = pd.DataFrame({"note": list("abcdefghijklmnopqrstuvwxyz")})
    file = xlsx_file({"Notes": notes, "Patients": TABLE}, startrow=2, startcol=1)
    pd.testing.assert_frame_equal(read_table(file), TABLE)


def test_a_workbook_keeps_the_zeros_that_it_shows_and_refuses_uncalculated_formulas():
    book = openpyxl.Workbook()
    book.active.append(["id", "age"])
    book.active.append([7, 60])
    book.active["A2"].number_format = "0000"
    assert read_table(saved(book))["id"].tolist() == ["0007"]
    book.active["B2"] = "=2024-1964"
    with pytest.raises(InputError, match="no stored result in cell B2"):
        read_table(saved(book))


def test_one_json_object_is_one_patient():
    record = {
        "age": 60,
        "sex": "male",
        "chest_pain": "none",
        "labs": {"chol": {"value": 5.172, "unit": "mmol/L"}},
    }
    for document in (record, {"patient": record}):
        assert read_text(json.dumps(document)).frame["cholesterol_mg_dl"].tolist() == pytest.approx([200])


def test_a_row_of_units_belongs_to_the_header():
    records = read_text("age,sex,cp,chol\nyears,,,mmol/L\n60,m,none,5.172\n")
    assert records.frame["cholesterol_mg_dl"].tolist() == pytest.approx([200])


def test_rows_that_are_no_patients_are_kept_and_flagged():
    records = read_text(
        "id,age,sex,cp,oldpeak\na,60,m,none,1,5\nb,60,m,none\nc,60,m,none,1\nMean,60,m,none,1\n"
    )
    assert [problem[:22] for problem in records.problem] == [
        "Row 1: There are more ",
        "",
        "",
        "Row 4: This looks like",
    ]
    assert "fewer cells" in records.warning[1]


def test_a_headerless_file_keeps_a_first_row_with_a_bad_cell():
    records = read_text(
        "63,1,1,x,233,1,2,150,0,2.3,3,0,6,0\n67,1,4,160,286,0,2,108,1,1.5,2,?,3,2\n", codes=["uci"]
    )
    assert (records.problem != "").tolist() == [True, False]
    assert records.frame.loc[1, ["chest_pain", "st_slope", "thallium"]].tolist() == [3, 1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"age,sex\n", "no rows"),
        ("age,name\n60,José\n".encode("cp1252"), r"not UTF-8 text \(see line 2\)"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
        (b"1,2,3\n4,5,6\n", "no header"),
        (b'age,n\n60,"1,234"\n', "decimals or thousands"),
        (b'age,note\n60,"open\n61,fine\n', "quote"),
        (b'age,note\n60,"open\n61,"again\n62,fine\n', "quote"),
        (b"age,n\n60,1\n61,1,5\n62,1\n", "row 2: There are more cells"),
        (b"id,n\na,1\nTotal,1\n", "total"),
        (b'[{"age": 60},]', "not valid JSON"),
        (b'{"age": 60, "age": 61}', "twice"),
        (b'{"a": [1, 2], "b": [1]}', "differ in length"),
        (b"[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04 and no more", "not a readable XLSX"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_table(InputFile("table.csv", content))


def test_tables_past_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", limits.Limit("rows", 3))
    long = pd.concat([TABLE] * 2)
    for file in (csv_file(long), xlsx_file({"Sheet": long}), text_file(long.to_json(orient="records"))):
        with pytest.raises(LimitError, match="4 rows; the limit is 3"):
            read_records(file)


def test_small_files_that_stand_for_huge_tables_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    archive = zipfile.ZipFile(tmp_path / "swollen.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/worksheets/sheet1.xml", "w") as part:
        for _ in range(limits.DOCUMENT_BYTES.most // 2**20 + 1):
            part.write(bytes(2**20))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD20"] = "far"
    book.save(tmp_path / "wide.xlsx")
    (tmp_path / "sparse.csv").write_text(",".join(f"c{at}" for at in range(2000)) + "\n1" * 1_000_000)
    (tmp_path / "sparse.json").write_text(json.dumps([{f"c{at % 2000}": 1} for at in range(30_000)]))
    script = (
        "import sys, pathlib, pytest\n"
        "from cvd_core.errors import LimitError\n"
        "from cvd_core.records.tables import InputFile, read_table\n"
        "for path in pathlib.Path(sys.argv[1]).glob('*.*'):\n"
        "    with pytest.raises(LimitError):\n"
        "        read_table(InputFile.read(path))\n"
        "    print(path.name)\n"
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 1024**3,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path], preexec_fn=cap, capture_output=True, text=True
    )
    assert len(done.stdout.split()) == 4, done.stderr


@pytest.mark.parametrize(
    ("name", "separator"), [("heart_failure", ","), ("infarction_complications", ","), ("cardio_train", ";")]
)
def test_public_cohorts_hold_what_pandas_reads(data, name, separator):
    path = data / "tables" / "cohorts" / f"{name}.csv"
    table, expected = read_table(InputFile.read(path)), pd.read_csv(path, sep=separator)
    pd.testing.assert_frame_equal(table.astype(float), expected.astype(float))


def test_written_text_cannot_run_as_a_formula():
    texts = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "-2", "007", 'a,"b"\nc']
    frame = pd.DataFrame({"=heading": texts, "kind": pd.Categorical(texts), "number": -0.5})
    written = pd.read_csv(io.BytesIO(to_csv(frame)), dtype="str")
    assert list(written) == ["'=heading", "kind", "number"]
    expected = [f"'{text}" for text in texts[:6]] + texts[6:]
    assert written["'=heading"].tolist() == written["kind"].tolist() == expected
    assert set(written["number"]) == {"-0.5"}
