"""The exercises, done on the built site in Chromium."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from autograder.chapters import chapter_names, exercises
from autograder.notebooks import blank_notebook, cells, source_notebook
from autograder.rendering import exercise_html
from tests.answers import model, notebook_before
from tests.course.browser import SITE, needs_site, reader, served_to_chromium
from tests.grading.conftest import npb, scores
from tests.grading.notebooks import CHAPTER, FULL, Notebook

pytestmark = needs_site
expect.set_options(timeout=300_000)
PAGE = f"book/exercises/{CHAPTER}.html"
FIRST = model(CHAPTER, "update_prior")


@pytest.fixture(scope="module")
def chromium():
    with served_to_chromium() as browser_and_url:
        yield browser_and_url


@pytest.fixture
def context(chromium):
    with reader(*chromium) as context:
        yield context


@pytest.fixture(scope="module")
def shared(chromium):
    """One page, for the tests that need nothing of it but a loaded Python."""
    with reader(*chromium) as context:
        yield opened(context)


def opened(context, path=PAGE):
    page = context.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(path)
    return page


def panel(page, name="update_prior"):
    return page.locator(f"[data-exercise={name}]")


def write(panel, text):
    panel.locator(".cm-content").click()
    panel.page.keyboard.press("ControlOrMeta+a")
    panel.page.keyboard.insert_text(text)


def code(panel):
    panel.scroll_into_view_if_needed()
    return "\n".join(panel.locator(".cm-line").all_text_contents())


def run(panel, text=None):
    if text is not None:
        write(panel, text)
    panel.locator(".npb-run").click()
    expect(panel).to_have_attribute("aria-busy", "false")
    return "\n".join(panel.locator(".npb-status, .npb-printed, .npb-feedback").all_inner_texts())


def upload(page, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    status = page.locator(".npb-files .npb-status").first
    status.evaluate("status => status.textContent = ''")
    file = {"name": "mine.ipynb", "mimeType": "application/json", "buffer": data}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(status).not_to_be_empty()
    return status.text_content()


@pytest.mark.parametrize("chapter", chapter_names())
def test_every_model_answer_earns_full_marks(context, chapter):
    page = opened(context, f"book/exercises/{chapter}.html")
    upload(page, source_notebook(chapter))
    for name, exercise in exercises(chapter).items():
        assert f"{name}: {exercise.points} of {exercise.points} points" in run(panel(page, name))
    total = sum(exercise.points for exercise in exercises(chapter).values())
    page.goto("book/welcome.html")
    assert f"{total} of {total}" in page.locator(f"[data-chapter='{chapter}']").inner_text()


def test_a_wrong_answer_gets_the_feedback_that_it_gets_in_a_notebook(shared, monkeypatch):
    name, seed = "sample_future", "import secrets\nsecrets.token_hex = lambda: '7'\n"
    wrong = model(CHAPTER, name).replace("rng.beta(heads, tails)", "heads / (heads + tails)")
    write(panel(shared), FIRST)
    assert "Likely cause" in run(panel(shared, name), seed + wrong)
    monkeypatch.setattr("secrets.token_hex", lambda: "7")
    namespace = notebook_before(CHAPTER, name)
    exec(wrong, namespace)
    outside = exercise_html(eval(f"check({name!r})", namespace).result)
    as_text = "html => Object.assign(document.createElement('p'), {innerHTML: html}).textContent"
    inside = panel(shared, name).locator(".npb-feedback").text_content()
    assert inside == shared.evaluate(as_text, outside)


@pytest.mark.parametrize(
    ("scratch", "shown"),
    [
        ("print('<b>hi</b>')\n1 + 1", "<b>hi</b>\n2"),
        ("%time x = 3\nx", "3"),
        ("[][1]", "IndexError: list index out of range\nin the cell: [][1]"),
        ("plt.plot([1])", "only in the full notebook"),
        ("from scipy import stats\nstats.beta.pdf(0.5, 1, 1)", "scipy.stats.beta.pdf is not avail"),
        ("special.zeta(2)", "scipy.special.zeta is not available"),
        ("for i in range(10**6): print(i)", "[and more]"),
        ("print(np.prod([10**5] * 2), np.arange(1, 21).prod())", "10000000000 2432902008176640000"),
        ("print(np.array([3]) ** 30, np.ones(1, dtype=int) * 2**40)", f"[{3**30}] [{2**40}]"),
        ("print((np.zeros(9) == 0).sum() ** 12, np.power(2, 40))", f"{9**12} {2**40}"),
        ("print(np.add.reduceat(np.arange(4), np.array([0, 2])))", "[1 5]"),
    ],
)
def test_scratch_work_below_an_answer(shared, scratch, shown):
    text = run(panel(shared), f"{FIRST}\n{scratch}")
    assert shown in text
    assert "2 of 2 points" in text


def test_a_syntax_error_is_shown(shared):
    assert "SyntaxError" in run(panel(shared), "def update_prior(flips, h, t)\n    return 1")


def test_an_endless_loop_can_be_stopped_and_otherwise_stops_itself(context):
    first = panel(opened(context))
    endless = "def update_prior(flips, h, t):\n    while flips: pass\n    return h, t"
    write(first, endless)
    first.get_by_role("button", name="Check").click()
    expect(first.locator(".npb-status")).to_have_text("Running…")
    first.get_by_role("button", name="Stop").click()
    expect(first.locator(".npb-status")).to_have_text("Stopped.")
    sooner = "import sys\nsys.modules['autograder.kernel.checker'].CPU_SECONDS = 1\n"
    assert "2 of 2 points" in run(first, FIRST)
    text = run(first, sooner + endless)
    assert "Too slow" in text
    assert "while flips: pass" in text


def test_answers_survive_a_reload_a_closed_tab_and_a_second_tab(context):
    one, two = opened(context), opened(context)
    write(panel(one), "# from the first tab")
    write(panel(two, "prob_fair"), "# from the second tab")
    expect(panel(two)).to_contain_text("# from the first tab")
    one.reload()
    two.close()
    for page in (one, opened(context)):
        assert code(panel(page)) == "# from the first tab"
        assert code(panel(page, "prob_fair")) == "# from the second tab"


def test_answers_survive_an_update_of_the_site(context):
    write(panel(opened(context)), "# mine")
    old = (SITE / PAGE).read_text("utf-8")
    new = re.sub(r"page\.js\?v=\w+", "page.js?v=new", old).replace("YOUR CODE HERE", "WRITE HERE")
    context.route(f"**/{PAGE}", lambda route: route.fulfill(body=new, content_type="text/html"))
    page = opened(context)
    assert code(panel(page)) == "# mine"
    assert "WRITE HERE" in code(panel(page, "prob_fair"))


def test_a_browser_that_does_not_save_says_so(context):
    context.add_init_script(
        """const keep = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, value) {
          if (key.startsWith("npb/")) throw new Error("full");
          keep.call(this, key, value);
        };"""
    )
    first = panel(opened(context))
    write(first, "# mine")
    expect(first).to_contain_text("not saving your work")


def test_a_download_is_graded_the_same_and_can_be_uploaded_again(context, tmp_path):
    page = opened(context)
    untidy = Notebook().plug_in().leaf_does("one()").add("def one(): pass", "1 / 0", at=3)
    upload(page, untidy.strip_metadata().data)
    for name in exercises(CHAPTER):
        run(panel(page, name))
    assert f"{FULL - 4} of {FULL}" in page.locator(".npb-progress").first.inner_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my notebook").first.click()
    download.value.save_as(saved := tmp_path / "in/student-a.ipynb")
    npb("release", tmp_path / "course", "--chapter", CHAPTER)
    npb("grade", saved.parent, "--course", tmp_path / "course")
    assert scores(tmp_path / "course") == {"student-a": FULL - 4}
    assert "no answer that is not here already" in upload(page, saved.read_bytes())


def test_a_wrong_or_blank_upload_loses_nothing(context):
    page = opened(context)
    write(panel(page), "# mine")
    assert "not a notebook" in upload(page, b"%PDF-1.7")
    assert "02-dirichlet" in upload(page, source_notebook("02-dirichlet"))
    assert "no answer" in upload(page, blank_notebook(CHAPTER))
    assert code(panel(page)) == "# mine"
    upload(page, source_notebook(CHAPTER))
    panel(page).locator(".cm-content").press("ControlOrMeta+z")
    assert code(panel(page)) == "# mine"


def test_python_loads_only_when_asked_and_the_first_feedback_needs_under_15_megabytes(context):
    fetched = set()
    context.on("request", lambda request: fetched.add(urlsplit(request.url).path.lstrip("/")))
    opened(context, "book/welcome.html")
    page = opened(context)
    assert [path for path in fetched if "/python/" in path] == ["_static/python/page.js"]
    assert "Not done yet" in run(panel(page))
    fetched |= {str(path.relative_to(SITE)) for path in SITE.glob("_static/python/*")}
    assert sum((SITE / p).stat().st_size for p in fetched if (SITE / p).is_file()) < 15e6


def test_it_works_by_keyboard_on_a_phone_in_the_dark(chromium):
    with reader(*chromium, color_scheme="dark", viewport={"width": 390, "height": 800}) as context:
        page = opened(context)
        page.get_by_role("button", name="Upload a notebook").first.focus()
        while "Your code for update_prior" not in page.evaluate(
            "`${document.activeElement.ariaLabel}`"
        ):
            page.keyboard.press("Tab")
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type("def update_prior(flips, h, t):\nreturn h, t")
        page.keyboard.press("Shift+Enter")
        expect(panel(page)).to_contain_text("of 2 points")
        assert "SyntaxError" not in panel(page).inner_text()
        for key in ("Escape", "Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        assert page.evaluate("document.activeElement.className") == "npb-hint"
        assert panel(page).locator(".npb-hints li:visible").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_opened_from_disk_the_page_says_how_to_serve_it(context):
    page = opened(context, (SITE / PAGE).as_uri())
    assert "make serve" in run(panel(page))


def test_the_site_holds_no_model_answer():
    for chapter in chapter_names():
        page = (SITE / f"book/exercises/{chapter}.html").read_text("utf-8")
        assert "BEGIN SOLUTION" not in page
        assert page.count("data-exercise=") == sum(c.role == "answer" for c in cells(chapter))


def test_a_chapters_program_can_be_changed_and_run(context):
    page = opened(context, f"book/{CHAPTER}.html")
    program = page.locator("[data-program]")
    assert "bias  heads" in run(program)
    for path in sorted((SITE.parents[1] / "book/try_it").glob("*.py")):
        printed = run(program, path.read_text("utf-8"))
        assert len(printed.splitlines()) >= 4
        assert "Error" not in printed
    program.get_by_role("button", name="Reset").click()
    assert "N_FLIPS" in code(program)
