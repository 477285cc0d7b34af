"""The report, in a real browser."""

import random
import re
from copy import deepcopy
from dataclasses import replace

import pytest

from termwise.presentation.page.data import BUDGETS
from termwise.presentation.page.report import VIEWS, report


@pytest.fixture
def visit(browser):
    """Open a study's report. Any request, error or injected element then fails the test."""
    page, requests, errors = browser.new_page(offline=True), [], []
    page.set_default_timeout(10_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)

    def open_report(study, view="finding"):
        page.goto(f"{study.report.as_uri()}#{view}")
        page.wait_for_selector(f"#view-{view.partition('?')[0]}.shown")
        return page

    yield open_report
    assert {url.partition("#")[0] for url in requests} - {"data:,"} == {page.url.partition("#")[0]}
    assert errors == []
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    page.close()


def test_without_javascript_every_part_is_shown(browser, awkward):
    page = browser.new_page(offline=True, java_script_enabled=False)
    page.goto(awkward.report.as_uri())
    assert [view for view in VIEWS if not page.locator(f"#view-{view}").is_visible()] == []
    page.close()


def column(page, table, number):
    return page.locator(f"#{table} tbody td:nth-child({number})").all_text_contents()


def quoted_texts(page):
    return page.locator(".shown .quote .text").all_text_contents()


def text_of(quote):
    return "".join(text for text, _ in quote["pieces"])


def with_findings(study, folder, **changes):
    (page := folder / "report.html").write_text(
        report(study.findings | changes, study.audit), encoding="utf-8"
    )
    return replace(study, report=page)


def lexicon_of(terms):
    ones = [1] * len(terms)
    counts = {"texts": list(range(9, 9 + len(terms))), "texts_in_label": ones}
    return {"terms": terms, "labels": ones, "effects": ones, **counts, "n_left_out": 0}


def test_it_opens_with_the_finding_and_what_to_do(visit, awkward):
    page = visit(awkward)
    assert f"{awkward.findings['evaluation']['accuracy']:.1%}" in page.inner_text(".shown h1")
    assert page.locator(".steps li").count() >= 2
    assert page.title().startswith("texts.csv: ")
    assert "“<script>”" in page.title()


def test_users_text_stays_text(visit, awkward):
    page = visit(awkward, "classes")
    assert sorted(column(page, "scores", 1)) == awkward.audit["classes"]
    for view, key in [("labels", "mislabelled"), ("mistakes", "mistakes")]:
        texts = sorted(map(text_of, awkward.findings[key]["quotes"]))
        assert sorted(quoted_texts(visit(awkward, f"{view}?more=999"))) == texts
    assert any("<script>" in text for text in texts)
    visit(awkward, "words").fill("#find-word", '<img src=x onerror="window.hacked=1">')
    assert "<img src=x" in page.inner_text("#looked-up h2")


@pytest.mark.parametrize("variant", ["awkward", "bare", "weightless", "many", "chinese"])
def test_every_view_fits_a_phone(visit, studied, variant):
    study = studied(variant)
    visit(study).set_viewport_size({"width": 390, "height": 800})
    for view in [*VIEWS, f"classes?class={study.audit['classes'][0]}"]:
        page = visit(study, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, view
        assert not re.search("NaN|undefined|Infinity|object Object", page.inner_text("main"))


def test_any_word_of_the_texts_can_be_looked_up(visit, studied):
    page = visit(studied("bare"), "words")
    for word, label in [("AWFUL", "bad"), (" great ", "good")]:
        page.fill("#find-word", word)
        assert f"favours “{label}”" in page.inner_text("#looked-up h2")
    page.fill("#find-word", "plot")
    texts = {text for text in studied("bare").results.train_rows.texts if "plot" in text}
    assert f"It is in {len(texts)} training texts" in page.inner_text("#looked-up")


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        ("Can’t wait, 4/10!", ["can't wait", "4/10"]),
        ("wait waiter", ["wait"]),
        ("这味道不错呀", ["味道", "不错"]),
    ],
)
def test_a_phrase_is_shown_in_its_known_parts(visit, awkward, tmp_path, query, parts):
    lexicon = lexicon_of(
        ["wait", "can't", "can't wait", "4", "4/10", "味", "味道", "味道不", "不", "不错"]
    )
    page = visit(
        with_findings(awkward, tmp_path, lexicon=lexicon, terms=[], class_terms=[]), "words"
    )
    page.fill("#find-word", query)
    assert column(page, "parts", 1) == parts
    page.fill("#find-word", "wait")
    assert page.inner_text("#looked-up h2").startswith("“wait” favours")
    assert column(page, "terms", 1) == ["can't wait"]


def test_classes_sort_from_the_weakest_and_no_tie_is_cut(visit, studied):
    study = studied("many")
    page, scores = visit(study, "classes"), study.findings["evaluation"]["by_class"][:-3]
    f1 = sorted(f"{row['f1']:06.1%}" for row in scores if row["support"])
    shown = [cell.zfill(6) for cell in column(page, "scores", 5)]
    assert shown == f1[: len(shown)]
    assert shown[-1] not in f1[len(shown) :]
    page.click("#scores-sort-1")
    sizes = list(map(int, column(page, "scores", 2)))
    assert sizes == sorted((row["support"] for row in scores), reverse=True)[: len(sizes)]


def test_a_pair_leads_to_its_texts_and_back_undoes_each_step(visit, studied):
    study = studied("random")
    page, mistakes = visit(study, "classes"), study.findings["mistakes"]
    label, answer, n_rows = mistakes["pairs"][0]
    texts = [text_of(quote) for quote in mistakes["quotes"] if quote["label"] == label]

    def state():
        controls = [page.input_value(f"#mistakes-{name}") for name in ["label", "answer", "find"]]
        return controls, page.inner_text(".shown .count"), quoted_texts(page)

    page.click("#pairs-0")
    first = controls, count, shown = state()
    assert controls == [label, answer, ""]
    assert count.startswith(f"{n_rows} of {mistakes['n_rows']} rows")
    assert sorted(shown) == sorted(texts)
    page.locator("#mistakes-find").press_sequentially("PLOT")
    assert sorted(quoted_texts(page)) == sorted(text for text in texts if "plot" in text) != []
    page.go_back()
    assert state() == first
    page.go_back()
    assert page.evaluate("document.activeElement.id") == "pairs-0"


def test_a_long_table_is_one_stop_for_tab(visit, studied):
    page = visit(studied("many"), "classes?scores-rows=100")
    page.focus("#scores-sort-4")
    for key in ["Tab", "ArrowDown", "ArrowDown", "Tab"]:
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "pairs-sort-0"
    page.keyboard.press("Shift+Tab")
    third = column(page, "scores", 1)[2]
    page.keyboard.press("Enter")
    assert page.inner_text(".shown h1") == f"The class “{third}”"


def test_values_are_read_off_a_curve_by_key_and_by_pointer(visit, awkward):
    figure = visit(awkward, "method").locator("figure", has_text="number of terms")
    figure.locator("input").press("Home")
    figure.locator("input").press("ArrowRight")
    second, everything = awkward.findings["top_n"][1], awkward.findings["all_terms"]
    reading = figure.locator(".reading")
    assert f"Terms 20 Accuracy {second['cv_accuracy']:.1%}" in reading.text_content()
    canvas = figure.locator(".canvas")
    canvas.hover(position={"x": canvas.bounding_box()["width"] - 5, "y": 50})
    assert f"Terms {everything['n']:,} " in reading.text_content()


def test_the_page_stays_under_5_mb_and_says_what_it_left_out(visit, awkward, tmp_path):
    assert sum(BUDGETS.values()) + BUDGETS["pairs"] < 4_700_000
    chance, mistakes = random.Random(0), deepcopy(awkward.findings["mistakes"])
    quote = mistakes["quotes"][0] | {"n_rows": 1}
    mistakes["quotes"] = [
        quote | {"pieces": [(chance.randbytes(999).hex(), 0)]} for _ in range(999)
    ]
    mistakes["n_rows"] = 999
    lexicon = lexicon_of([chance.randbytes(200).hex() for _ in range(6000)])
    terms = [
        awkward.findings["terms"][0] | {"term": chance.randbytes(999).hex()} for _ in range(999)
    ]
    large = {"mistakes": mistakes, "mislabelled": mistakes, "lexicon": lexicon, "terms": terms}
    study = with_findings(awkward, tmp_path, **large)
    assert study.report.stat().st_size < 5e6
    page = visit(study, "mistakes?more=999")
    assert f"{999 - len(quoted_texts(page))} rows cannot be read" in page.inner_text(
        ".shown .count"
    )
    assert "rare terms are left out" in visit(study, "words?find=xyz").inner_text(".shown")
