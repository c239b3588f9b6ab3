"""Whose file is it, and of which chapter?"""

import io
import itertools
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.chapters import chapter_names
from autograder.classroom import archives
from autograder.classroom.intake import intake
from autograder.classroom.naming import student_id
from autograder.classroom.people import Roster
from autograder.engine.reading import (
    SubmittedCell,
    UnreadableError,
    UnrecognisedError,
    parse_notebook,
    recognise,
)
from autograder.errors import CourseError
from autograder.notebooks import cells


def zipped(path, names, content=b"{}"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return path


def owners(source):
    course = source.with_name("course")
    with intake(source, course) as download:
        students = Roster(course).enrol(download.submissions)
    return {student: [file.path.name for file in files] for student, files in students.items()}


def folder(root, files):
    for name in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(files[name] if isinstance(files, dict) else b"{}")
    return root


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def notebook(number):
    source = f'check = checker("{chapter_names()[number - 1]}")'
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode()


def moodle(root, chapter, *people):
    return folder(root, {f"{p}_assignsubmission_file/a.ipynb": notebook(chapter) for p in people})


@pytest.mark.parametrize("packing", ["folder", "zip", "zip of the folder"])
@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("ada.ipynb", "ada"),
        ("ada (1).ipynb", "ada"),
        ("ada.king.IPYNB.txt", "ada.king"),
        ("Zoë Ng.ipynb", "Zoë_Ng"),
        ("ada/work/p1.ipynb", "ada"),
        ("ada/01-coin-flip/01-coin-flip.ipynb", "ada"),
        ("ada.pdf", "ada"),
        ("kingada_101_9001_hw_1_2-1.ipynb", "kingada_101"),
        ("kingada_LATE_101_9001_hw.ipynb", "kingada_101"),
        ("kingada_101_9001_01_coin.ipynb", "kingada_101"),
        ("kingada_101_9001_2030_hw.ipynb", "kingada_101"),
        ("team_1_103_9003_hw.ipynb", "team_1_103"),
        ("team_101_LATE_103_9003_hw.ipynb", "team_101_103"),
        ("01-coin-flip_ada.ipynb", "ada"),
        ("ada - 02_Dirichlet (2).ipynb", "ada"),
        ("Student A (1001).ipynb", student_id("Student A (1001)")),
        ("hw_1_1001_a.ipynb", "hw_1_1001_a"),
        ("kingada_LATE_5_6_hw.ipynb", "kingada_5"),
        ("hw12/01-coin-flip/01-coin-flip.ipynb", "hw12"),
        ("Default group_assignsubmission_file/hw.ipynb", "Default_group"),
        ("kingada_101_text.html", "kingada_101"),
        ("LATE_anon_Ab3xY_9001_hw.ipynb", "anon_Ab3xY"),
        ("Ada O'King_77_assignsubmission_file_/hw.ipynb", "Ada_O_King_77"),
        ("Ada King_77_assignsubmission_file/hw.ipynb", "Ada_King_77"),
        ("Ada King_77_assignsubmission_file_hw_1_2_.ipynb", "Ada_King_77"),
    ],
)
def test_layouts(path, student, packing, tmp_path):
    names = [
        path,
        "bob.ipynb",
        "cy.ipynb",
        ".DS_Store",
        "bob/.ipynb_checkpoints/x.ipynb",
        "bob/notes.txt",
    ]
    if packing == "folder":
        source = tmp_path / "in"
        zipfile.ZipFile(zipped(tmp_path / "a.zip", names)).extractall(source)
    else:
        prefix = "week 1/" * (packing != "zip")
        source = zipped(tmp_path / "a.zip", [*(prefix + n for n in names), "__MACOSX/a.ipynb"])
    others = {"bob": ["bob.ipynb"], "cy": ["cy.ipynb"]}
    assert owners(source) == {student: [path.rpartition("/")[2]], **others}


def test_a_zip_of_one_students_folder_is_not_a_class(tmp_path):
    assert list(owners(zipped(tmp_path / "a.zip", ["ada/hw.ipynb", "ada/notes.txt"]))) == ["ada"]
    names = [f"ada/{chapter}.ipynb" for chapter in chapter_names()]
    assert list(owners(zipped(tmp_path / "b.zip", names))) == ["ada"]


def test_a_zips_paths_lead_nowhere(tmp_path):
    source = zipped(tmp_path / "a.zip", ["../../ada.ipynb", "/bob.ipynb", "..\\cy.ipynb"])
    assert list(owners(source)) == ["ada", "bob", "cy"]
    assert set(tmp_path.iterdir()) == {source, tmp_path / "course"}


def test_a_zip_cannot_expand_without_bound(tmp_path):
    with intake(zipped(tmp_path / "a.zip", ["a.ipynb"], bytes(10**6)), tmp_path) as download:
        assert len(download.submissions[0].read(1001)) == 1001
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for number in range(20):
            archive.writestr(f"{number}.ipynb", "")
            archive.filelist[-1].file_size = 10**8
    with pytest.raises(CourseError, match="expands to"):
        owners(tmp_path / "b.zip")


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "bob.ipynb").write_text("{}")
    (tmp_path / "ada.ipynb").symlink_to("bob.ipynb")
    with (
        intake(tmp_path, tmp_path / "course") as download,
        pytest.raises(UnreadableError, match="link"),
    ):
        download.submissions[0].read()


def test_a_broken_zip_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(CourseError, match="0 files"):
        owners(tmp_path)
    (tmp_path / "a.zip").write_bytes(b"PK half a download")
    with pytest.raises(CourseError, match="whole zip"):
        owners(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("source", "names", "students"),
    [
        ("ada", ["01-coin-flip.ipynb", "02-dirichlet (1).ipynb", "Untitled.ipynb"], ["ada"]),
        ("ada.zip", ["01-coin-flip.ipynb"], ["ada"]),
        ("ada", ["01-coin-flip/01-coin-flip.ipynb", "01-coin-flip/timestamp.txt"], ["ada"]),
        ("hw.zip", ["hw/01-coin-flip_ada.ipynb", "hw/01-coin-flip_bob.ipynb"], ["ada", "bob"]),
        ("in", ["01-coin-flip/ada.ipynb", "02-dirichlet/ada.ipynb"], ["ada"]),
        ("in", ["hw1/a_101_900_x.ipynb", "hw2/a_101_950_x.ipynb"], ["a_101"]),
        ("in", ["ada/one.ipynb", "ada/two.ipynb"], ["ada"]),
        ("in", ["ada/bob_101_900_x.ipynb", "cy/x.ipynb"], ["ada", "cy"]),
        ("in", ["a_7_9001_x.ipynb", "team_200_8_9002_x.ipynb"], ["a_7", "team_200_8"]),
        ("in", ["a_2030_1_x.ipynb", "b_2030_1_x.ipynb"], ["a_2030_1_x", "b_2030_1_x"]),
        ("in", ["a_1_7_x.ipynb", "b_1_8_x.ipynb"], ["a_1_7_x", "b_1_8_x"]),
        ("in", ["a_101_9001_x.ipynb", "renamed_101_9002_x.ipynb"], ["a_101"]),
    ],
)
def test_the_level_that_names_the_students_is_found(source, names, students, tmp_path):
    make = zipped if source.endswith(".zip") else folder
    assert list(owners(make(tmp_path / source, names))) == students


@pytest.mark.parametrize("others", [[], ["ada.ipynb"]])
def test_no_student_is_invented(others, tmp_path):
    source = folder(tmp_path / "submissions", ["01-coin-flip.ipynb", *others])
    with intake(source, tmp_path / "course") as download:
        assert [str(file.path) for file in download.submissions] == others
        [(path, reason)] = download.set_aside
    assert path == "01-coin-flip.ipynb"
    assert "not a student's" in reason


def test_zips_and_renamed_notebooks_are_found_and_the_rest_is_mentioned(tmp_path):
    inner = zip_of({"deep.txt": notebook(2)})
    files = {
        "ada/final.zip": zip_of({"a/x.ipynb": notebook(1), "in.zip": inner, "data.csv": "1"}),
        "ada/saved.json": b"\xef\xbb\xbf" + notebook(3),
        "ada/essay.pdf": b"%PDF",
        "ada/settings.json": b'{"a": 1}',
        "bob.ipynb": zip_of({"x.ipynb": notebook(4)}),
        "cy.zip": zip_of({"essay.pdf": "%PDF"}),
        "old.zip": zip_of({"a_101_900_x.ipynb": "", "b_102_901_x.ipynb": ""}),
    }
    with intake(folder(tmp_path / "in", files), tmp_path / "course") as download:
        assert {str(file.path): file.read() for file in download.submissions} == {
            "ada/final.zip/a/x.ipynb": notebook(1),
            "ada/final.zip/in.zip/deep.txt": notebook(2),
            "ada/saved.json": files["ada/saved.json"],
            "bob.ipynb/x.ipynb": notebook(4),
            "cy.zip": files["cy.zip"],
        }
    mentioned = dict(download.set_aside)
    assert set(mentioned) == {"ada/essay.pdf", "ada/final.zip", "ada/settings.json", "old.zip"}
    assert "data.csv" in mentioned["ada/final.zip"]


def nested(depth):
    return zip_of({"a.zip": nested(depth - 1)} if depth > 1 else {"a.ipynb": notebook(1)})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (nested(4), "nested more than 3"),
        (zip_of({f"{n}.ipynb": "" for n in range(51)}), "over 50 notebooks"),
        (zip_of({f"{n}.zip": zip_of({"a": bytes(10**5)}) for n in range(11)}), "files or"),
        (nested(1)[:40], "not a zip"),
    ],
    ids=["depth", "count", "size", "half"],
)
def test_a_students_zip_is_refused_by_name(content, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ZIP_BYTES", 10**6)
    source = folder(tmp_path / "in", {"ada.zip": content, "bob.zip": nested(3)})
    with intake(source, tmp_path / "course") as download:
        ada, bob = download.submissions
        assert bob.read() == notebook(1)
        with pytest.raises(UnreadableError, match=cause):
            ada.read()


def test_only_nbgraders_own_timestamp_counts(tmp_path):
    forged = zip_of({"01-coin-flip/x.ipynb": "", "01-coin-flip/timestamp.txt": "forged"})
    files = {
        "ada/01-coin-flip/timestamp.txt": b"noon\n",
        "ada/01-coin-flip/work/x.zip": forged,
        "bob.zip": forged,
        "Cy_7_assignsubmission_file/01-coin-flip/x.ipynb": b"",
        "Cy_7_assignsubmission_file/01-coin-flip/timestamp.txt": b"forged",
    }
    with intake(folder(tmp_path / "in", files), tmp_path / "course") as download:
        times = {file.owner.name: file.timestamp for file in download.submissions}
    assert times == {"ada": "noon", "bob": "", "Cy": ""}


def test_real_names_are_kept_beside_safe_ids(tmp_path):
    owners(folder(moodle(tmp_path / "in", 1, "प्रिया_7", "प्रिय_8"), ["o'neil.ipynb"]))
    people = list(Roster(tmp_path / "course"))
    assert {(p.name, p.login, p.doubt) for p in people} == {
        ("प्रिया", "", ""),
        ("प्रिय", "", ""),
        ("o'neil", "o'neil", ""),
    }


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_one_person_is_one_row_across_moodles_assignments(order, tmp_path):
    term = [
        moodle(tmp_path / "one", 1, "A_1", "B_2", "Twin_3", "Twin_4"),
        moodle(tmp_path / "two", 2, "B_1", "A_2", "Twin_9"),
        moodle(tmp_path / "resit", 1, "A_11", "B_12"),
    ]
    for index in [*order, *order]:
        owners(term[index])
    people = sorted(Roster(tmp_path / "course"), key=lambda person: person.name)
    assert [person.name for person in people] == ["A", "B", "Twin", "Twin", "Twin"]
    assert [bool(person.doubt) for person in people] == [False, False, True, True, True]
    assert set(people[0].moodle) == {"1", "2", "11"}


def test_a_namesake_in_a_later_download_is_not_merged(tmp_path):
    owners(moodle(tmp_path / "early", 1, "Twin_3", "A_1"))
    assert list(owners(moodle(tmp_path / "late", 1, "Twin_4"))) == ["Twin_4"]
    assert "Twin_3" in Roster(tmp_path / "course")["Twin_4"].doubt


def test_blind_marking_merges_nobody(tmp_path):
    owners(moodle(tmp_path / "one", 1, "Participant_3"))
    assert list(owners(moodle(tmp_path / "two", 2, "Participant_4"))) == ["Participant_4"]


def test_ids_from_an_older_course_still_find_their_students(tmp_path):
    old = {
        "team_1": "team_1_103_9003_x.ipynb",
        "A_King_7": "A King_7_assignsubmission_file/x.ipynb",
        "ada-01-coin-flip": "ada-01-coin-flip.ipynb",
        student_id("o'neil"): "o'neil/x.ipynb",
    }
    Roster(tmp_path / "course").adopt({id: {file: "01-coin-flip"} for id, file in old.items()})
    assert set(owners(folder(tmp_path / "again", old.values()))) == set(old)
    assert list(owners(moodle(tmp_path / "next", 2, "A King_31"))) == ["A_King_7"]
    assert Roster(tmp_path / "course")[student_id("o'neil")].login == "o'neil"


def test_an_older_courses_numbers_outlast_the_files_that_showed_them(tmp_path):
    emailed = {"A_King_7": {"A_King_7.ipynb": "01-coin-flip"}}
    Roster(tmp_path).adopt(emailed, {"A_King_7": {"moodle": "7"}})
    [person] = Roster(tmp_path)
    assert (person.name, person.moodle) == ("A King", {"7": ["01-coin-flip"]})


PARTS = ["ada", "hw", "01-coin-flip", "a_101_900_x", "B_7_assignsubmission_file", "x (1)", "é"]
PATHS = st.tuples(
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("/".join),
    st.sampled_from([".ipynb", ".pdf", ".zip"]),
).map("".join)


@given(st.sets(PATHS, min_size=1, max_size=6))
def test_every_file_is_graded_or_mentioned(tmp_path_factory, names):
    source = zipped(tmp_path_factory.getbasetemp() / "any.zip", names)
    with intake(source, source.with_name("course")) as download:
        seen = [str(file.path) for file in [*download.submissions, *download.set_aside]]
    assert sorted(seen) == sorted(names)


@given(st.text())
def test_any_name_gives_a_safe_id(name):
    assert re.fullmatch(r"\w[\w.@+-]*", student_id(name))
    assert student_id(name + "<") != student_id(name + ">")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 \xff", "a PDF"),
        (b"<!doctype html>", "a web page"),
        (b"[" * 10**5, "not valid"),
        (b"[1]", "not a notebook"),
        (b'{"cells": [{"source": 3}]}', "not a notebook"),
        (json.dumps({"cells": [{"source": "x" * 2 * 10**6}]}).encode(), "characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_has_a_cause(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse_notebook(data)


def only(chapter, *roles):
    return [SubmittedCell(True, cell.source) for cell in cells(chapter) if cell.role in roles]


@pytest.mark.parametrize("chapter", chapter_names())
@pytest.mark.parametrize("role", ["answer", "given", "check"])
def test_any_one_kind_of_cell_tells_the_chapter(chapter, role):
    assert recognise(only(chapter, role), hint=chapter_names()[0]) == chapter


def test_a_foreign_or_merged_notebook_is_not_guessed_at():
    with pytest.raises(UnrecognisedError, match="any chapter"):
        recognise([SubmittedCell(True, "def main(): pass")], hint=chapter_names()[0])
    first, second = chapter_names()[:2]
    with pytest.raises(UnrecognisedError, match="mixes"):
        recognise(only(first, "given", "answer") + only(second, "given", "answer"))
