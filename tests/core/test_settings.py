import pytest

from sayso.core import folders
from sayso.core.config import config_file, load_settings, save_setting
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    config_file().write_text("\ufeffmodel = 'file'\nlanguage = 'zh'\nwake_word = '小蜻蜓'", encoding="utf-8")
    monkeypatch.setenv("SAYSO_MODEL", "variable")
    monkeypatch.setenv("SAYSO_LANGUAGE", "en")
    monkeypatch.setenv("SAYSO_TEMPLATES", "false")
    settings = load_settings(model="flag", language=None)
    assert (settings.model, settings.language, settings.wake_word, settings.templates) == (
        "flag",
        "en",
        "小蜻蜓",
        False,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nspeek = true", "line 2: there is no setting speek. Did you mean speak?"),
        ("# theme\ntheme = 'pink'", "line 2: theme is wrong"),
        ("\n\n[mcp.notes]\nargs = []", "line 3: mcp.notes.command is wrong"),
        ("[mcp.a]\ncommand = 'a'\n[mcp.b]\n[mcp.c]\ncommand = 'c'", "line 3: mcp.b.command is wrong"),
        ("[mcp.a]\n# comand =\ncomand = 'a'", "line 3: there is no setting mcp.a.comand. Did you mean command?"),
        ("[prices.a]\nprompt = 1\nreply = 1\n[prices.'b:4.1']\nprompt = 1\nreply = -1", "line 6: prices.b:4.1.reply"),
        ("\nwords = ['a', 2]", "line 2: words.1 is wrong"),
        ("\nmodel = ", "line 2"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    config_file().write_text(text + "\n")
    with pytest.raises(SaysoError) as raised:
        load_settings()
    assert message in str(raised.value)


@pytest.mark.parametrize(("name", "value"), [("SAYSO_THINK", "perhaps"), ("SAYSO_WORDS", "a,b")])
def test_a_wrong_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SaysoError, match=f"(?i){name.removeprefix('SAYSO_')}"):
        load_settings()


def test_saving_keeps_comments_and_tables_and_refuses_a_wrong_value():
    config_file().write_text("# mine\n[keys]\nquit = 'f10'\n")
    save_setting("role_models", {"coder": "big"})
    save_setting("model", "small")
    with pytest.raises(SaysoError):
        save_setting("output_lines", 0)
    assert "# mine" in config_file().read_text()
    assert load_settings() == Settings(keys={"quit": "f10"}, role_models={"coder": "big"}, model="small")


def test_the_first_file_shows_every_default_as_valid_toml():
    save_setting("face", True)
    shown = [line[2:] for line in config_file().read_text().splitlines() if line.startswith("# ") and " = " in line]
    config_file().write_text("\n".join(shown))
    assert len(shown) == len(Settings.model_fields) and load_settings() == Settings()


def test_a_folder_shared_with_others_is_refused_unchanged(sayso_home):
    sayso_home.chmod(0o1777)
    with pytest.raises(SaysoError, match="shared"):
        folders.data()
    assert sayso_home.stat().st_mode & 0o777 == 0o777


def test_a_file_that_cannot_be_saved_is_reported_and_left_whole():
    config_file().write_text("model = 'old'\n")
    config_file().with_suffix(".draft").mkdir()
    with pytest.raises(SaysoError, match="Cannot save"):
        save_setting("model", "new")
    assert load_settings().model == "old"
