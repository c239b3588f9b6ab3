"""The report and the feedback pages, as a browser shows them."""

import csv
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.feedback import feedback_page
from autograder.classroom.markdown import comment_html
from autograder.classroom.people import Person
from autograder.classroom.report import report_page, write_report
from autograder.files import write_file
from tests.grading.classes import CHAPTER, POINTS, grade, large_class, mark, view

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 900}
NOON = datetime(2030, 2, 1, 12, tzinfo=UTC)
MARKUP = '<img src="pixel.png" onerror="alert(1)">'
COMMENT = f"""Use **logs**: $\\log B(\\alpha_h, \\alpha_t)$ costs $5 and $6.

$$\\frac{{a}}{{b}} < \\text{{{MARKUP}}}$$

{MARKUP} ![plot](plot.png) [link](javascript:alert(1))"""
MISTAKE = "The prior is left out."
CLASS = view(
    grade(
        Person("o_neil_1a2b3c", "o'neil", "o'neil"),
        mark("posterior", 1, override=3.5, comment=COMMENT),
        mark("log_marginal", 6, extra_credit=1),
        penalty=0.5,
        late=True,
        due=NOON,
        time=NOON.replace(hour=13),
    ),
    grade(
        Person("प_र_य__7", "प्रिया"), mark("posterior", 2, mistake=MISTAKE), mark("log_marginal", 0)
    ),
    grade(Person("x", f"={MARKUP}", doubt="Has the name of y."), 4, 5, change="Was 7."),
    grade("student-h", mark("posterior", 0, held="Needs Python 3.12."), mark("log_marginal", 6)),
    grade("student-u", status="unreadable", notes=["This is a PDF."], file="a" * 200),
)


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").body.get_text(" ").split())


def publish(root, class_view):
    write_report(SimpleNamespace(root=root), class_view)
    for entry in class_view.grades[:10]:
        write_file(root / entry.page, feedback_page(entry, {"posterior": f"x = '{MARKUP * 9}'"}))
    return (root / "report.html").as_uri()


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
def page(browser, request):
    """A tab in which nothing may complain, or load anything but a page."""
    page, events = browser.new_page(viewport=request.param), []
    page.set_default_timeout(300_000)
    page.on("request", lambda r: r.is_navigation_request() or events.append(r.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    yield page
    page.close()
    assert not events


def column(page, section, index):
    return page.locator(f"[id='{section}'] tbody tr:not([hidden]) > :nth-child({index})")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_report_sorts_finds_and_leads_to_each_page(page, tmp_path):
    page.goto(publish(tmp_path, CLASS))
    assert fits(page)
    heading = page.locator("#students").get_by_role("button", name=CHAPTER)
    heading.click()
    ascending = ["held", "unreadable", "2", "9", "10 late"]
    assert column(page, "students", 3).all_inner_texts() == ascending
    heading.press("Enter")
    assert column(page, "students", 3).all_inner_texts() == ascending[::-1]
    page.get_by_role("button", name="posterior").click()
    assert column(page, CHAPTER, 3).all_inner_texts() == ["", "held", "2", "3.5", "4"]
    page.get_by_role("searchbox").fill("O'N")
    assert column(page, "students", 2).all_inner_texts() == ["10"]
    page.get_by_text(MISTAKE).click()
    page.get_by_role("link", name="प्रिया").first.click()
    assert page.url.endswith("#posterior")
    assert page.locator(".total").inner_text() == "2 of 10 points"
    for entry in CLASS.grades:
        page.goto((tmp_path / entry.page).as_uri())
        assert entry.person.name in page.inner_text("body")
        assert fits(page)


def test_a_comment_shows_markdown_and_maths_and_no_html(page, tmp_path):
    publish(tmp_path, CLASS)
    page.goto((tmp_path / CLASS.grades[0].page).as_uri())
    comment = page.locator(".comment")
    assert comment.locator("p strong").inner_text() == "logs"
    above, below = (part.bounding_box() for part in comment.locator("mfrac > *").all())
    assert above["y"] < below["y"]
    assert "costs $5 and $6" in comment.inner_text()
    assert MARKUP in comment.inner_text()
    assert page.locator("img, script, [href^=javascript]").count() == 0


def test_a_thousand_students(page, tmp_path):
    term = large_class(1000, dict.fromkeys([CHAPTER, "02-dirichlet"], POINTS))
    page.goto(publish(tmp_path, term))
    page.locator("#students").get_by_role("button", name="Total").click()
    totals = list(map(float, column(page, "students", 2).all_inner_texts()))
    assert totals == sorted(totals)
    assert len(totals) == len({entry.person.id for entry in term.grades})
    assert sum(totals) == sum(entry.score for entry in term.grades)
    assert fits(page)


def test_a_page_accounts_for_its_total():
    changed, _, _, held, unreadable = (words(feedback_page(entry, {})) for entry in CLASS.grades)
    for phrase in [
        "10 of 10 points",
        "Due 2030-02-01 12:00:00 UTC. Handed in 2030-02-01 13:00:00 UTC",
        "penalty of 0.5 points",
        "posterior : 3.5 of 4 points",
        "Extra credit: 1 point.",
    ]:
        assert phrase in changed
    assert changed.count("changed this score") == 1
    assert "Needs Python 3.12." in held
    assert "of 4" not in held and "of 10" not in held
    assert "This is a PDF." in unreadable


def section(class_view, name):
    found = BeautifulSoup(report_page(class_view, NOON), "html.parser").find(id=name)
    return {row.th.bdi.text: row.find_all("td")[-1].text for row in found.select("tbody tr")}


def test_who_needs_a_look():
    assert set(section(CLASS, "attention")) == {"student-h", "student-u", f"={MARKUP}"}
    assert section(CLASS, "changes") == {f"={MARKUP}": "Was 7."}


def test_who_is_behind():
    scores = {"steady": [6] * 5, "fading": [6, 6, 6, 0, 0], "weak": [0] * 4, "gone": [6]}
    grades = [
        grade(student, 4 * (student != "weak"), points, chapter=f"0{number}")
        for student in scores
        for number, points in enumerate(scores[student])
    ]
    due = {"04": NOON.replace(hour=13), "05": NOON.replace(year=2031)}
    assert section(view(*grades, due=due), "behind") == {
        "gone": "Missing 01, 02, 03.",
        "weak": "Has 0% of the points for the work handed in.",
    }
    behind = section(view(*grades, due={"04": NOON}), "behind")
    assert behind["fading"] == "Has 40% of the points for the last two."
    assert "steady" not in behind


def test_an_extension_is_not_yet_missing_work():
    term = view(grade("student-a", 4, 6), grade("student-b", 4, 6), due={"02": NOON})
    term.chapters[1] = term.chapters[1]._replace(extensions={"student-a": NOON.replace(day=2)})
    assert section(term, "behind") == {"student-b": "Missing 02."}


def test_a_course_with_no_grades_has_a_report():
    assert "0 students" in words(report_page(view(due={CHAPTER: NOON}), NOON))


def test_each_exercise_is_exported(tmp_path):
    publish(tmp_path, CLASS)
    with (tmp_path / "exercises.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["score"] for row in rows] == ["3.5", "7", "2", "0", "4", "5", "", "6"]
    assert [row["name"] for row in rows[:6:2]] == ["o'neil", "प्रिया", f"'={MARKUP}"]
    assert [rows[2]["note"], rows[6]["note"]] == [MISTAKE, "Needs Python 3.12."]


PIECES = [MARKUP, "$", "$$", "{", "}", "`", "\n\n", "![a](b)", "[a](javascript:b)", "&lt;b&gt;"]
PIECES += [r"\text{", r"\href{b}{a}", r"\style{background:url(b)}{a}", r"\left", "^", "x", '"']


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_comment_can_load_or_run_anything(text):
    for source in (text, f"${text}$"):
        for tag in BeautifulSoup(comment_html(source), "html.parser").find_all():
            assert tag.name in ("p", "br", "a", "code", "pre", "div", "span") or tag.name[0] == "m"
            assert not {"src", "style", "onerror"} & set(tag.attrs)
            assert tag.get("href") is None or (tag.name, tag["href"]) == ("a", "b")
