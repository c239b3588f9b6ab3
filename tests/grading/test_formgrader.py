"""A term's work in the formgrader, in a real browser."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.grading.conftest import grades, needs_linux, npb, scores
from tests.grading.notebooks import CHAPTER, FULL, Notebook

pytestmark = [needs_linux, pytest.mark.usefixtures("in_process")]

NAMES = {"a": "Student O'A", "b": "छात्र ख", "c": "Student <img src=x onerror=alert(1)>"}


@contextmanager
def jupyter(course, runtime):
    """Run a server in the course folder, and yield its description once it is listening."""
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1"]
    environment = {**os.environ, "JUPYTER_RUNTIME_DIR": str(runtime)}
    with subprocess.Popen(command, cwd=course, env=environment) as server:
        try:
            while not (info := listening(runtime)):
                assert server.poll() is None
                time.sleep(0.1)
            yield info
        finally:
            server.kill()


def listening(runtime):
    with suppress(ValueError, ConnectionError):  # the file is written before the server listens
        [info] = [json.loads(path.read_text()) for path in runtime.glob("jpserver-*.json")]
        socket.create_connection(("127.0.0.1", info["port"])).close()
        return info
    return None


@pytest.fixture
def formgrader(course, browser, tmp_path):
    """A tab on the formgrader of a course that has graded a download from Moodle."""
    notebooks = {"a": Notebook().plug_in(), "b": Notebook(), "c": Notebook(blank=True)}
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as archive:
        for number, (key, notebook) in enumerate(notebooks.items(), 11):
            folder = f"{NAMES[key]}_{number}_assignsubmission_file"
            archive.writestr(f"{folder}/work.ipynb", notebook.bytes())
    npb("grade", tmp_path / "moodle.zip", "--course", course)
    with jupyter(course, tmp_path / "runtime") as info:
        context = browser.new_context(base_url=f"{info['url']}formgrader/")
        context.route(lambda url: not url.startswith((info["url"], "file:")), lambda r: r.abort())
        context.set_default_timeout(300_000)
        expect.set_options(timeout=300_000)
        page, alerts = context.new_page(), []
        page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
        page.goto(f"manage_assignments?token={info['token']}")
        yield page
        context.close()
    assert not alerts


def press(page, button, answer):
    """Press a button that runs nbgrader, and return its log."""
    with page.expect_response(f"**/{answer}") as response:
        button.click()
    result = response.value.json()
    assert result["success"], result
    return result["log"]


def test_a_term_in_the_formgrader(course, formgrader):
    page, ids = formgrader, {row["name"]: student for student, row in grades(course).items()}
    a, b, c = (ids[name] for name in NAMES.values())
    feedback = course / f"feedback/{a}/{CHAPTER}/{CHAPTER}.html"

    def row(student):
        return page.locator("#main-table tr", has_text=student)

    def submissions():
        page.goto(f"manage_submissions/{CHAPTER}")
        expect(row(a)).to_be_visible()

    def open_notebook(student):
        row(student).locator(".student-name a").click()
        page.wait_for_url("**/manage_students/**")
        page.locator("#main-table a").first.click()
        for box in ("check-sample_future", "answer-sample_future-comment"):  # set once it is live
            expect(page.locator(f"#{box}")).to_have_attribute("placeholder", re.compile("."))

    # Every submission is listed, by name.
    expect(row(CHAPTER).locator(".num-submissions")).to_have_text("3")
    submissions()
    expect(row(a)).to_contain_text("O'A, Student")
    expect(row(a)).to_contain_text("18 / 22")
    expect(row(b)).to_contain_text("ख, छात्र")
    open_notebook(c)

    # An override and a comment reach the page, by the button.
    submissions()
    open_notebook(a)
    expect(page.get_by_text("Likely cause").first).to_be_visible()
    expect(page.locator("#check-sample_future")).to_have_attribute("placeholder", "2")
    for box, text in [("check-sample_future", "3.5"), ("answer-sample_future-comment", "**Draw**")]:
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(f"#{box}").fill(text)
            page.locator(f"#{box}").blur()
    submissions()
    log = press(page, row(a).locator(".generate-feedback a"), "generate_feedback")
    assert "from 18 of 22 to 19.5 of 22" in log
    assert scores(course) == {a: 19.5, b: FULL, c: 0}

    # The report leads to that page.
    page.goto((course / "report.html").as_uri())
    page.locator("#students").get_by_role("link", name="19.5").click()
    assert page.url == feedback.as_uri()
    expect(page.locator(".total")).to_have_text("19.5 of 22 points")
    expect(page.locator(".comment strong").last).to_have_text("Draw")

    # A corrected notebook is collected. Autograde grades it, and the override does not lower it.
    folder = course / f"submitted/{a}/{CHAPTER}"
    Notebook().save(folder / f"{CHAPTER}.ipynb")
    (folder / "timestamp.txt").write_text("2030-02-01 12:00:00 -0500")
    submissions()
    expect(row(a)).to_contain_text("needs autograding")
    assert "to 22 of 22" in press(page, row(a).locator(".autograde a"), "autograde")
    submissions()
    expect(row(a)).to_contain_text("22 / 22")
    expect(row(a)).to_contain_text("2030-02-01 17:00:00")
    expect(row(a)).to_contain_text("needs manual grading")
    assert "22 of 22 points" in feedback.read_text("utf-8")

    # Giving the new answer a score clears the flag.
    open_notebook(a)
    expect(page.locator("#check-sample_future")).to_have_attribute("placeholder", "6")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(".full-credit").last.click()
    page.goto("manage_assignments")
    press(page, row(CHAPTER).locator(".generate-feedback a"), "generate_feedback")
    assert "older answer" not in grades(course)[a]["note"]
    assert scores(course) == {a: FULL, b: FULL, c: 0}
