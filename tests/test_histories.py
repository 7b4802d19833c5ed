"""A history from a file, as people really save it."""

import pytest
from dialects import report, strip, write_workbook
from support import case_text, write_case

from harness.case import source
from harness.core.errors import InputError
from harness.readers import formats
from harness.registry import load_case

CLEAN = "TIME,P,TSAT\n0,155.5,344.5\n500.5,120,320.25\n2000,80,295\n"


def load(tmp_path, content, extra=""):
    (tmp_path / "plant.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    inner = f"{{temperature: {{file: plant.csv, time: TIME, column: TSAT, unit: degC{extra}}}}}"
    return load_case(write_case(tmp_path, inner=inner)).case.scenarios[0].build().inner.temperature


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , ").lower(),
        CLEAN.replace("\n", ",\n"),
        "Run 7: TIME and TSAT\n\n" + CLEAN + "\n,,\n",
        "# " + CLEAN + "# end\n",
        CLEAN.replace("TSAT\n", "TSAT\ns,bar,°C\n").encode("cp1252"),
        CLEAN.replace("TIME,P,TSAT", '"TIME (s)","P, abs","TSAT [C]"'),
        CLEAN.replace("155.5", "n/a"),
        CLEAN.replace("TSAT", "TSAT (A)"),
        CLEAN + "2000,80,295",
    ],
)
def test_the_same_history_however_it_is_saved(tmp_path, content):
    assert load(tmp_path, content)([0, 500.5, 2000]) == pytest.approx([617.65, 593.4, 568.15])


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (CLEAN.replace("TSAT", "T_SAT"), "plant.csv:1", "T_SAT"),
        (CLEAN.replace("320.25", ""), "plant.csv:3", "is empty"),
        (CLEAN.replace("500.5", "#REF!"), "plant.csv:3", "no number"),
        (CLEAN.replace("TSAT\n", "TSAT\n#N/A,1,NaN\n"), "plant.csv:2", "no number"),
        (CLEAN.replace("320.25", "NaN"), "plant.csv:3", "no number"),
        (CLEAN.replace("320.25", "320,25"), "plant.csv:3", "4 fields"),
        (CLEAN.replace("320.25", "-400"), "plant.csv:3", "physically impossible"),
        (CLEAN.replace("320.25", "1e999"), "plant.csv:3", "too large"),
        (CLEAN.replace("500.5", "2500"), "plant.csv:4", "runs backwards"),
        (CLEAN.replace("500.5", "0"), "plant.csv:3", "twice"),
        (CLEAN.replace("2000", '"2,000"'), "plant.csv:4", "decimals or thousands"),
        (CLEAN.replace(",P,", ",TSAT,"), "plant.csv:1", "two different columns"),
        (CLEAN[:-6], "plant.csv:4", "2 fields"),
        ("TIME,TSAT\n", "plant.csv:1", "no row"),
        ("TIME,TSAT\n0,300\n", "plant.csv:1", "fewer than two rows"),
        ("", "plant.csv:1", "no column"),
        (CLEAN.encode("utf-16"), "plant.csv:1", "UTF-8"),
        (CLEAN.replace("TSAT", "TSAT [K]"), "case.yaml:13", "gives TSAT in K"),
        (CLEAN.replace("TSAT\n", "TSAT\nmin,bar,degC\n"), "case.yaml:13", "time_unit: min"),
        (CLEAN.replace("TSAT", "TSAT [bar]"), "case.yaml:13", "gives TSAT in bar"),
        (CLEAN.replace("TSAT", "tsat (k)"), "case.yaml:13", "unit: K"),
        (CLEAN.replace("TIME", "TIME (Hrs)"), "case.yaml:13", "time_unit: h"),
        (CLEAN.replace("2000", "1999"), "case.yaml:13", "nothing is extrapolated"),
    ],
)
def test_a_damaged_or_ambiguous_file_is_refused_with_its_line(tmp_path, content, place, words):
    with pytest.raises(InputError) as refused:
        load(tmp_path, content)
    assert f"{place}: " in str(refused.value) and words in str(refused.value)


def test_times_in_another_unit(tmp_path):
    assert load(tmp_path, CLEAN, ", time_unit: min").x.tolist() == [0, 30030, 120000]


def inner_temperature(tmp_path, history, **parts):
    case = load_case(write_case(tmp_path, inner=f"{{temperature: {history}}}", **parts)).case
    return case.scenarios[0].build().inner.temperature


def test_a_restart_reaches_the_report_and_the_file_is_parsed_once(tmp_path, monkeypatch):
    (tmp_path / "stripf").write_text(strip([0, 100, 200]) + strip([150, 2000], shift=10))
    opened, open_data = [], formats.open_data
    monkeypatch.setattr(formats, "open_data", lambda *a, **k: opened.append(a) or open_data(*a, **k))
    outer = "{temperature: {file: stripf, column: httemp_130002401, unit: K}}"
    curve = inner_temperature(tmp_path, "{file: stripf, column: httemp 130001401, unit: K}", outer=outer)
    assert (curve.x.tolist(), curve.y.tolist()) == ([0, 100, 150, 2000], [501, 601, 661, 2511])
    assert "from time 150, replaces 1 of the earlier rows" in curve.origin
    assert len(opened) == 1


def test_time_that_falls_back_under_one_header_is_no_restart(tmp_path):
    (tmp_path / "stripf").write_text(strip([0, 200, 100, 2000]))
    with pytest.raises(InputError, match="stripf:14: the time runs backwards"):
        inner_temperature(tmp_path, "{file: stripf, column: httemp-130001401, unit: K}")


def test_the_time_is_found_only_where_one_column_is_named_so(tmp_path):
    (tmp_path / "out").write_text(report([0, 4000]))
    assert inner_temperature(tmp_path, "{file: out, column: ave(wall), unit: K}").x.tolist() == [0, 2000]
    (tmp_path / "out").write_text("time,flow-time,T\n0,0,500\n3000,2000,500\n")
    with pytest.raises(InputError, match="add `time:`"):
        inner_temperature(tmp_path, "{file: out, column: T, unit: K}")


def test_a_sheet_is_chosen_by_its_name(tmp_path):
    sheets = {name: [["time", "T"], [0, start], [2000, 500]] for name, start in (("a", 550), ("b", 560))}
    write_workbook(tmp_path / "book.xlsx", **sheets)
    curve = inner_temperature(tmp_path, "{file: book.xlsx, part: b, column: T, unit: K}")
    assert curve.y[0] == 560 and "part 'b'" in curve.origin


@pytest.mark.parametrize(
    ("parts", "huge"),
    [
        ({}, "case.yaml"),
        ({"outer": "{include: huge}"}, "huge"),
        ({"outer": "{temperature: {file: huge, column: T, unit: K}}"}, "huge"),
    ],
)
def test_a_huge_file_is_refused_before_it_is_read(tmp_path, parts, huge):
    case = write_case(tmp_path, **parts)
    with (tmp_path / huge).open("ab") as sparse:
        sparse.truncate(10**11)
    with pytest.raises(InputError, match=f"{huge}: the file is too large"):
        load_case(case)


@pytest.mark.parametrize(
    "extra",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25)),
        "a: &a [*a, *a]\n",
        "a: " + "[" * 40 + "]" * 40,
        "a: [" + "1," * source.MOST_VALUES + "1]",
    ],
    ids=["aliases", "cycle", "deep", "long"],
)
def test_a_case_with_too_many_values_or_levels_is_refused(tmp_path, extra):
    with pytest.raises(InputError, match="2,000,000 values or nests deeper than 32"):
        load_case(write_case(tmp_path, case_text() + extra))


def test_includes_that_nest_too_deep_are_refused(tmp_path):
    for level in range(20):
        (tmp_path / f"{level}.yaml").write_text(f"include: {level + 1}.yaml")
    with pytest.raises(InputError, match="nest deeper than 16"):
        load_case(write_case(tmp_path, outer="{include: 0.yaml}"))
