import codecs
import os

import docx
import pypdf
import pytest
from support.gates import User, fill

from sayso.tools import documents, reading, search, textfiles

TEXTS = [
    "你好",
    "好",
    "买牛奶\n鸡蛋\n",
    "姓名,年龄\n张三,3\n",
    "café",
    "ÀÉÎÕÜ§§§¶¶",
    "→ ok",
    "# coding: gb18030\n你好",
    "😀",
]


@pytest.mark.parametrize(
    ("mark", "codec"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_LE, "utf-16-le"), (codecs.BOM_BE, "utf-16-be")],
)
def test_unicode_reads_right_and_is_written_back_unchanged(mark, codec):
    for text in ["", "plain\n", "\x1b[31mred\x1b[0m\n", *TEXTS, "".join(TEXTS) * 500]:
        file = textfiles.decode(mark + text.encode(codec))
        assert (file.text, file.encode()) == (text, mark + text.encode(codec))


def test_gb18030_reads_right_however_short_or_late():
    for text in [*TEXTS, "ascii\n" * 5000 + "中文\n" + "ascii\n" * 50]:
        assert textfiles.decode(text.encode("gb18030")).text == text


@pytest.mark.parametrize("name", ["my notes.txt", "会议记录.md", "-rf", "~$lock.txt"])
async def test_names_and_line_ends_as_people_have_them(workspace, name):
    fill(workspace, {name: b"one\r\ntwo\nthree"})
    outcome = await User(workspace).run("read_file", path=name)
    assert (outcome.text, outcome.summary) == ("one\ntwo\nthree", f"Read {name} (3 lines)")


async def test_what_is_not_text_is_refused_before_any_card(workspace):
    fill(workspace, {"a.png": b"\x89PNG\0\0", "d/a": "", "huge": ""})
    os.truncate(workspace / "huge", textfiles.MAX_TEXT_BYTES + 1)
    os.mkfifo(workspace / "pipe")
    user = User(workspace)
    causes = {"a.png": "binary", "pipe": "ordinary", "/dev/null": "ordinary", "d": "folder", "huge": "20 MB"}
    for path, cause in {**causes, "none": "does not exist"}.items():
        assert cause in (await user.run("read_file", path=path)).summary
        assert not user.events


async def test_another_encoding_is_refused(workspace):
    fill(workspace, {"a": "café au lait\n".encode("cp1252")})
    assert "Save it as UTF-8" in (await User(workspace).run("read_file", path="a")).summary


async def test_a_file_outside_is_read_with_a_card_that_says_so(workspace, sayso_home):
    fill(workspace, {"../letter": "Dear"})
    user = User(workspace)
    assert (await user.run("read_file", path="../letter")).text == "Dear"
    assert "outside the workspace" in user.notes
    assert "protected" in (await user.run("list_files", path=str(sayso_home))).summary


async def test_a_long_file_is_whole_for_later_steps_and_cut_on_screen(workspace):
    fill(workspace, {"lines": "line\n" * 50_000, "line": "x" * 500_000})
    user = User(workspace)
    for name in ("lines", "line"):
        assert (await user.run("read_file", path=name)).text == (workspace / name).read_text()
        [output] = user.of_type("tool_output")
        assert len(output.text) < reading.MAX_SHOWN_CHARACTERS + 100
        assert output.text.endswith("more characters not shown]\n")


async def test_listing(workspace):
    fill(workspace, {"b.txt": "", "A/x": "", ".hidden": "", "two\nlines": ""})
    assert (await User(workspace).run("list_files")).text == ".hidden\nA/\nb.txt\ntwo␊lines\n"


def write_pdf(path, pages, password=None):
    writer, generic = pypdf.PdfWriter(), pypdf.generic
    name, table = generic.NameObject, generic.DictionaryObject
    font = table({name("/Subtype"): name("/Type1"), name("/BaseFont"): name("/Helvetica")})
    for text in pages:
        page, stream = writer.add_blank_page(200, 200), generic.ContentStream(None, writer)
        page[name("/Resources")] = table({name("/Font"): table({name("/F"): font})})
        stream.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(path)


async def test_pdf(workspace, capfd):
    write_pdf(workspace / "a.PDF", ["First page", "Second page"])
    write_pdf(workspace / "scan.pdf", [""])
    write_pdf(workspace / "locked.pdf", ["Secret"], password="key")
    fill(workspace, {"broken.pdf": "not a PDF"})
    user = User(workspace)
    assert (await user.run("read_file", path="a.PDF")).text == "First page\n\nSecond page\n"
    for path, cause in {"scan.pdf": "OCR", "locked.pdf": "password", "broken.pdf": "Cannot read"}.items():
        assert cause in (await user.run("read_file", path=path)).summary
    assert capfd.readouterr() == ("", "")


async def test_docx_keeps_tables_in_their_place(workspace, monkeypatch):
    document = docx.Document()
    document.add_paragraph("会议记录")
    first, second = document.add_table(1, 2).rows[0].cells
    first.text, second.text = "Rent", "900"
    document.add_paragraph("The end")
    document.save(workspace / "a.docx")
    user = User(workspace)
    assert (await user.run("read_file", path="a.docx")).text == "会议记录\n\nRent | 900\n\nThe end\n"
    monkeypatch.setattr(documents, "MAX_UNPACKED_BYTES", 100)
    assert "unpacks to more" in (await user.run("read_file", path="a.docx")).summary


async def found(workspace, query, **arguments):
    return (await User(workspace).run("search_files", query=query, **arguments)).text.splitlines()


async def test_search_finds_names_and_lines_in_any_case_and_encoding(workspace):
    text = "one\r\n  a TODO 会议 todo\r\n"
    fill(workspace, {"todo.md": "", "d/gb": text.encode("gb18030"), "d/wide": text.encode("utf-16")})
    lines = ["d/gb:2: a TODO 会议 todo", "d/wide:2: a TODO 会议 todo"]
    assert await found(workspace, "todo") == ["todo.md", *lines]
    assert await found(workspace, "会议") == await found(workspace, "todo", path="d") == lines
    assert await found(workspace, "todo", path="d/gb") == lines[:1]


async def test_search_takes_a_query_as_text_or_as_a_glob(workspace):
    fill(workspace, {"a.md": "f(x[0])", "a.md.bak": "", "d/b.MD": "", "c.py": "def f(*args)"})
    assert await found(workspace, "*.md") == ["a.md", "d/b.MD"]
    assert await found(workspace, "d/*.md") == ["d/b.MD"]
    assert await found(workspace, "(x[0]") == ["a.md:1: f(x[0])"]
    assert await found(workspace, "*args") == ["c.py:1: def f(*args)"]


async def test_search_tries_the_spoken_form_only_if_the_literal_finds_nothing(workspace):
    fill(workspace, {"a.py": "load_user()\nloadUser()\n"})
    assert await found(workspace, "load user") == ["a.py:1: load_user()", "a.py:2: loadUser()"]
    fill(workspace, {"b.md": "We load users."})
    assert await found(workspace, "load user") == ["b.md:1: We load users."]


async def test_search_leaves_out_secrets_links_pipes_and_binaries(workspace):
    fill(workspace, {".env": "token", "../outside": "token", "binary": b"\0token"})
    (workspace / "link").symlink_to("../outside")
    os.mkfifo(workspace / "pipe")
    assert await found(workspace, "token") == []


async def test_search_reads_a_long_file_to_its_end_unless_it_is_too_large(workspace, monkeypatch):
    fill(workspace, {"long": "filler\n" * 20_000 + "needle\n"})
    assert await found(workspace, "needle") == ["long:20001: needle"]
    monkeypatch.setattr(search, "MAX_TEXT_BYTES", 100_000)
    assert await found(workspace, "filler") == []


async def test_search_says_when_it_stopped_short(workspace, monkeypatch):
    fill(workspace, {"a": ("x" * 5000 + "hit" + "x" * 5000 + "\n") * 300})
    outcome = await User(workspace).run("search_files", query="hit")
    assert "more than 200" in outcome.summary
    assert outcome.text.splitlines()[199] == f"a:200: {'x' * 100}hit{'x' * 100}"
    monkeypatch.setattr(search, "SEARCH_SECONDS", -1)
    assert "time for" in (await User(workspace).run("search_files", query="hit")).summary
