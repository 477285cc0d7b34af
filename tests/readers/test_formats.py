"""Every format, however it was saved, gives the rows that were put in."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termwise.dataset.audit import describe
from termwise.dataset.columns import find_text_columns, join_texts
from termwise.params import DataParams
from termwise.readers import delimited as parsers
from termwise.readers import files
from termwise.readers.batches import Context
from termwise.readers.tables import stream_table

ROWS = [
    ("A fine café, and “good” food", "pos"),
    ("It’s awful; never again", "neg"),
    ('He said "great" twice', "pos"),
    ("Two lines\nof blame here", "neg"),
    ("NA", "None"),
    ("null", "None"),
    ("Naïve plot, worth £5", "pos"),
]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def delimited(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return out.getvalue()


def json_lines(records=RECORDS):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def parquet(table):
    pq.write_table(table, out := io.BytesIO())
    return out.getvalue()


def streamed(path, **params):
    batches = list(stream_table(path, Context(DataParams(**params), labelled=False)))
    return {name: [cell for batch in batches for cell in batch[name]] for name in batches[0]}


CLEAN = delimited()
UNKNOWN = delimited(header=("Antwort", "Urteil"))
SAVED = {
    "clean.csv": CLEAN,
    "tabs.tsv": delimited(delimiter="\t"),
    "tabs.csv": delimited(delimiter="\t"),
    "unicode-text.txt": delimited(delimiter="\t").encode("utf-16"),
    "semicolons.csv": delimited(delimiter=";"),
    "pipes.csv": delimited(delimiter="|"),
    "sep-line.csv": "sep=;\n" + delimited(delimiter=";"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf16be.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows.csv": CLEAN.encode("cp1252"),
    "blank-rows.csv": "\n" + delimited([*ROWS[:2], [], ["", ""], [" "], *ROWS[2:], ["", ""]]),
    "title.csv": "Survey export\n\n" + CLEAN,
    "wide-title.csv": "Reviews, March\nExported,Monday\n" + CLEAN,
    "UPPER.CSV": delimited(header=(" TEXT", "Label ")),
    "trailing.csv": delimited([(*row, "", "") for row in ROWS], ("text", "label", "", "")),
    "ragged.csv": delimited([(*row, "") for row in ROWS]),
    "index.csv": delimited([(i, *row) for i, row in enumerate(ROWS)], ("", "text", "label")),
    "all-quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "spaced.csv": delimited(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "no-last-newline.csv": CLEAN.rstrip(),
    "twice-headed.csv": delimited(ROWS[:3]) + delimited(ROWS[3:]),
    "total.csv": CLEAN + "Total,7\n",
    "headless.tsv": delimited(ROWS[1:], ROWS[0], delimiter="\t"),
    "other-names.csv": UNKNOWN,
    "other-names-titled.csv": "Umfrage,2024\n\n" + UNKNOWN,
    "other-names-spread.csv": UNKNOWN.replace("Urteil\n", "Urteil\n\n"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.csv.bz2": bz2.compress(CLEAN.encode()),
    "packed.jsonl.xz": lzma.compress(json_lines().encode()),
    "lines.jsonl": json_lines(),
    "lines.json": json_lines(),
    "keys.jsonl": json_lines(RECORDS[:3]) + "\n" + json_lines(RECORDS[3:]).replace("text", "Text"),
    "array.json": json.dumps(RECORDS),
    "array.jsonl": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"count": 7, "items": RECORDS}, indent=1),
    "split.json": json.dumps({"columns": ["text", "label"], "data": ROWS}),
    "by-id.json": json.dumps({f"r{i}": record for i, record in enumerate(RECORDS)}),
    "by-column.json": json.dumps(
        {key: dict(enumerate(r[key] for r in RECORDS)) for key in ("text", "label")}
    ),
    "nested.jsonl": json_lines({"text": t, "meta": {"label": [c]}} for t, c in ROWS),
    "table.parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "sheet.xlsx": workbook([("text", "label"), *ROWS]),
    "titled.xlsx": workbook([["Notes"]], [["Survey"], [], ("Text", "LABEL"), [], *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_rows(name, write, read):
    assert read(write(name, SAVED[name])) == ROWS


def test_unicode_line_separators_stay_inside_a_text(write, read):
    rows = [("one\u2028two\x85three\x0cfour", "a"), ("five\u2029six", "b")]
    assert read(write("a.jsonl", json_lines({"text": t, "label": c} for t, c in rows))) == rows
    assert read(write("a.csv", delimited(rows))) == rows


def test_fasttext_lines(write, read):
    path = write("food.train", "__label__good tasty, warm\r\n\r\ncold soup __label__bad\r\n")
    assert read(path) == [("tasty, warm", "good"), ("cold soup", "bad")]


@pytest.mark.parametrize("closed_by", ["plain", 'a 5" disk', 'ends in 5"', '"Good" one'])
@pytest.mark.parametrize("header", ["text\tlabel\n", "v1\tv2\n"])
def test_an_unclosed_quote_in_a_tsv_swallows_no_rows(closed_by, header, write, read):
    rows = [('"it opens', "a"), ("it goes on", "b"), (closed_by, "a"), ("it is the last", "b")]
    path = write("a.tsv", header + "".join(f"{text}\t{label}\n" for text, label in rows))
    assert read(path, text="v1" if "v1" in header else "auto") == rows


def test_a_broken_row_is_refused_by_its_line(write, refusal):
    start = 'text,label\n"two\nlines",a\n'
    assert "line 4:" in refusal(write("a.csv", start + '"open, and,b\nmore,a\n'))
    assert "line 5: 3 cells" in refusal(write("b.csv", start + "fine,b\nyes, but,a\n"))
    assert "line 8," in refusal(write("c.jsonl", json_lines() + "{'text': 1}\n"))


def test_a_lone_label_that_is_a_usual_column_name_is_not_a_header(write, read):
    rows = [("see you at the door", "ham"), ("win a prize now", "spam"), ("on my way home", "ham")]
    assert read(write("a.csv", delimited(rows, ("v1", "v2"))), label="v2") == rows


def test_a_class_called_text_is_not_a_header(write, read):
    rows = [("a photo of us", "image"), ("a note to self", "text"), ("a list to do", "text")]
    assert read(write("a.csv", delimited(rows, ("v1", "v2"))), label="v2") == rows


@pytest.mark.parametrize("seed", range(12))
def test_awkward_cells_across_block_boundaries(seed, write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 300)
    rng = random.Random(seed)
    rows = [
        [f"{i}{''.join(rng.choices('ab é特,;' + chr(9) + chr(10) + chr(34), k=12))}", "xy"[i % 2]]
        for i in range(300)
    ]
    content = delimited(rows, delimiter=",;\t"[seed % 3], lineterminator=["\n", "\r\n"][seed % 2])
    encoding = "utf-16" if seed >= 8 else "utf-8"
    if seed >= 8:
        content = content.replace("特", "Ċ")  # One of its bytes is that of a line break.
        rows = [[text.replace("特", "Ċ"), label] for text, label in rows]
    table = streamed(write("a.csv", content.encode(encoding)))
    assert list(map(list, zip(table["text"], table["label"], strict=True))) == rows


def test_the_encoding_may_show_late_and_is_reported(write, load, pairs, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)
    rows = [(f"plain {i}", "ab"[i % 2]) for i in range(100)] + [("it’s £5", "a")]
    corpus = load(write("a.csv", delimited(rows).encode("cp1252")))
    assert pairs(corpus.train) == rows
    assert any("set data.encoding" in line for line in describe(corpus.audit))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Dziękuję; przesyłka dotarła"),
        ("cp1251", "Карта не пришла"),
        ("cp1252", "Très bon produit; livré à temps"),
        ("cp1253", "Ευχαριστώ πολύ"),
        ("cp932", "ありがとう"),
        ("gbk", "味道很好，送餐也很快"),
    ],
)
def test_one_line_of_a_legacy_encoding_among_ascii(encoding, text, write, read):
    rows = [(f"the card that I ordered on day {i} is not here", "ab"[i % 2]) for i in range(200)]
    rows[100] = (text, "a")
    assert read(write("a.csv", delimited(rows).encode(encoding))) == rows


def test_letters_that_several_encodings_explain_are_not_guessed(write, read, refusal):
    rows = [("we had it sent on to our office in včas last week", "a"), ("it is late", "b")]
    path = write("a.csv", delimited(rows).encode("cp1250"))
    assert "set data.encoding" in refusal(path)
    assert read(path, encoding="cp1250") == rows


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_stray_quote_slows_only_its_block(delimiter, write, read, refusal, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 200)
    rows = [(f'row {i}\nof "two" lines', "ab"[i % 2]) for i in range(300)]
    rows[20] = ("a 5in disk", "a")
    content = delimited(rows, delimiter=delimiter).replace("5in", '5"')
    rows[20] = ('a 5" disk', "a")
    slow, parse = [], parsers._parse_irregular

    def counted(lines, *arguments):
        slow.extend(lines)
        return parse(lines, *arguments)

    monkeypatch.setattr(parsers, "_parse_irregular", counted)
    assert read(write("a.csv", content)) == rows
    assert 0 < len(slow) < 50
    assert "line 601: 3 cells" in refusal(write("b.csv", content + delimiter.join("abc")))


def test_a_file_that_changes_encoding_is_refused(write, refusal, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)
    content = CLEAN.encode() + b"plain,pos\n" * 50 + "café,pos\n".encode("cp1252")
    assert "line 60, is not utf-8" in refusal(write("a.csv", content))


def test_typed_cells_become_the_strings_that_a_person_sees(write):
    table = pa.table(
        {
            "text": pa.array(["a", None]).dictionary_encode(),
            "number": [1.0, float("nan")],
            "flag": [True, None],
            "day": [datetime.date(2024, 3, 1), None],
        }
    )
    assert streamed(write("a.parquet", parquet(table))) == {
        "text": ["a", ""],
        "number": ["1", ""],
        "flag": ["true", ""],
        "day": ["2024-03-01", ""],
    }


def test_half_an_emoji_in_json_does_not_crash(write, read):
    path = write("a.jsonl", '{"text": "cut \\ud83d", "label": 1}\n{"text": "b", "label": 0}\n')
    assert read(path) == [("cut ?", "1"), ("b", "0")]


@pytest.mark.parametrize(
    "name", ["a.parquet", "a.xlsx", "a.json", "a.csv.gz", "a.csv.xz", "a.zip", "a.tgz", "a.bin"]
)
def test_a_damaged_file_is_refused_by_name(name, write, refusal):
    assert name in refusal(write(name, bytes(range(8)) * 50))


@pytest.mark.parametrize("name", ["table.parquet", "sheet.xlsx", "packed.csv.gz", "array.json"])
def test_a_file_cut_short_is_refused_by_name(name, write, refusal):
    assert name in refusal(write(name, SAVED[name][:-30]))


@pytest.mark.parametrize("content", ["", "\n\n", "text,label\n"])
def test_a_file_with_no_rows_is_refused(content, write, refusal):
    assert "no rows" in refusal(write("a.csv", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", 'good, very good\n\n"Bad" one\n'),
        ("a.csv", 'text\ngood, very good\n\n"Bad" one\n'),
        ("b.csv", 'Antwort\n"good, very good"\n""\n"""Bad"" one"\n'),
        ("c.csv", 'good, very good\n\n"Bad" one\n'),
        ("d.csv", 'id,Text\n1,"good, very good"\n2,\n3,"""Bad"" one"\n'),
        ("a.json", json.dumps(["good, very good", None, '"Bad" one'])),
        ("a.xlsx", workbook([["text"], ["good, very good"], [], ['"Bad" one']])),
    ],
)
def test_unlabelled_input_streams_one_row_for_each(name, content, write):
    batch = streamed(write(name, content))
    texts = join_texts(batch, find_text_columns(batch, "auto"))
    assert texts == ["good, very good", "", '"Bad" one']


def test_the_hint_tells_a_header_from_a_text(write):
    path = write("a.csv", "Your answer\nfine\npoor\n")
    assert streamed(path, text="your answer") == {"Your answer": ["fine", "poor"]}


def test_rows_stream_before_the_end_of_the_file_is_read(write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)
    path = write("a.csv", "id,text\n" + "1,fine\n" * 100 + "2,too,many\n")
    assert 0 < len(next(stream_table(path, Context()))["text"]) < 100
