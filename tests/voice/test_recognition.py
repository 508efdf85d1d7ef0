import os
import subprocess
import sys
import wave
from types import SimpleNamespace

import av
import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from sayso.core.errors import SaysoError
from sayso.core.events import ModesChanged
from sayso.core.names import Names
from sayso.core.settings import Settings
from sayso.voice import whisper_files
from sayso.voice.activity import Detector, Frame
from sayso.voice.captions import Captions
from sayso.voice.choosing import choose
from sayso.voice.files import read_audio
from sayso.voice.recognition import Expectation, Words, join, recognize
from sayso.voice.runtime import load_runtime
from sayso.voice.take import Clip
from sayso.voice.transcriber import Transcriber
from sayso.voice.vocabulary import Vocabulary
from sayso.voice.wake import after_phrase
from sayso.voice.whisper import Reading, Whisper, has_looped


class Scripted:
    languages = ("en", "zh")

    def __init__(self, chinese=0.0, en=("Hello.", -0.2), zh=("你好", -0.2), loops=False):
        self.chinese, self.answers, self.loops = chinese, {"en": en, "zh": zh}, loops

    def encode(self, samples, window_s=10):
        return window_s

    def is_common(self, word):
        return len(word) < 7

    def language_odds(self, sound):
        return {"zh": self.chinese, "en": 1 - self.chinese}

    def decode(self, sound, language, prompt, beams):
        text, confidence = self.answers[language]
        looped = self.loops and sound < 30
        return [Reading(text * 9 if looped else text, language, 4 * confidence, 3, 0.1, looped)]


def heard(whisper, voice=0.99, **expected):
    clip = Clip([Frame(np.zeros(512, np.float32), voice, -20, True, False)] * 9, (0, 9))
    return recognize(whisper, clip, Expectation(**expected))


def test_accented_english_stays_english():
    assert heard(Scripted(chinese=0.9, en=("Hello.", -0.7), zh=("哈喽", -0.8))).language == "en"
    assert heard(Scripted(chinese=0.98, zh=("哈喽", -0.8))).language == "en"


def test_short_chinese_is_chinese():
    assert heard(Scripted(chinese=0.6, en=("How.", -0.9), zh=("好", -0.3))).text == "好。"
    assert heard(Scripted(chinese=0.6), usual="zh").language == "zh"


def test_the_language_goes_unasked_only_when_both_models_hear_clear_english():
    clear, doubtful = (Scripted(chinese=1, en=("Hello.", confidence)) for confidence in (-0.1, -0.4))
    assert heard(clear, live=Words("Hello")).language == "en"
    assert heard(doubtful, live=Words("Hello")).language == "zh"
    for live in (Words(), Words("Hello", sure=False), Words("你", "zh")):
        assert heard(clear, live=live).language == "zh"


def test_chinese_has_one_script_its_own_punctuation_and_its_english_words():
    whisper = Scripted(chinese=1, zh=("幫我 commit 一下 README,再打開筆記.md, 好嗎?", -0.2))
    assert heard(whisper).text == "帮我 commit 一下 README，再打开笔记.md，好吗？"


def test_a_loop_is_decoded_again_in_the_full_window():
    assert heard(Scripted(loops=True)) == Words("Hello.")


@pytest.mark.parametrize(("loops", "windows"), [(False, [10]), (True, [10, 30])])
def test_finding_the_language_costs_no_second_encoding_and_a_loop_only_one(loops, windows):
    whisper, encoded = Scripted(chinese=0.6, en=("How.", -0.9), loops=loops), []
    whisper.encode = lambda _, window_s=10: encoded.append(window_s) or window_s
    heard(whisper)
    assert encoded == windows


@pytest.mark.parametrize(("seconds", "columns"), [(1, 1000), (12, 1320)])
def test_a_short_clip_is_not_padded_to_thirty_seconds(seconds, columns):
    load_runtime()
    from faster_whisper.feature_extractor import FeatureExtractor

    whisper = Whisper.__new__(Whisper)
    whisper._threads = ThreadpoolController()
    whisper._stock = SimpleNamespace(feature_extractor=FeatureExtractor(), encode=np.shape)
    assert whisper.encode(np.zeros(16_000 * seconds, np.float32)).states == (80, columns)


def test_words_that_were_really_said_twice_are_kept_and_not_held_back():
    whisper, text = Scripted(), "Thank you. Thank you."
    whisper.decode = lambda window_s, *_: [Reading(text, "en", -1, 6, 0, has_looped(text, 0.3, window_s == 30))]
    assert heard(whisper) == Words(text, sure=True)


@pytest.mark.parametrize(
    ("text", "in_short_window", "in_full_window"),
    [
        ("Thank you, thank you.", False, False),
        ("谢谢你们的帮助，谢谢你们的帮助。", False, False),
        ("Thank you. Thank you.", True, False),
        ("No, no, no, no, no, no, no.", True, False),
        ("Run the tests. Run the tests. Run the tests. Run", True, False),
    ],
)
def test_a_repetition_is_believed_if_the_full_window_has_it_too(text, in_short_window, in_full_window):
    assert (has_looped(text, 0.3, False), has_looped(text, 0.3, True)) == (in_short_window, in_full_window)


def test_more_words_than_there_was_time_for_are_a_loop():
    assert has_looped("Run the tests. " * 4, 0.8, full_window=True)
    assert has_looped("One two three", 1, full_window=True)


def guided(*readings, language="auto", dictate=None):
    """What is made of these readings, each with its log odds, in a small workspace."""
    vocabulary = Vocabulary(Settings())
    examples = ["Undo that.", "撤销。", "Add milk to the list.", "Take eggs off the list.", "Take it off the list."]
    vocabulary.know(Names(files=("canal-trip.md", "orders.py")), lambda: examples)()
    vocabulary.observe(ModesChanged(speak=False, dictate=dictate))
    whisper = Scripted(chinese=not readings[0][0].isascii())
    whisper.languages = ("en", "zh", "fr")
    whisper.decode = lambda _, language, *__: [Reading(text, language, odds, 3, 0, False) for text, odds in readings]
    return heard(whisper, language=language, plausibility=vocabulary.plausibility, is_familiar=vocabulary.is_familiar)


def test_the_usual_phrasing_and_the_workspaces_words_settle_a_close_call():
    assert guided(("Take jam of the list.", -1), ("Take jam off the list.", -1.5)).text == "Take jam off the list."
    assert guided(("Read the kennel notes.", -1), ("Read the canal notes.", -1.5)).text == "Read the canal notes."


@pytest.mark.parametrize(
    ("rival", "odds", "sure"),
    [("Ring Mrs Abba Nathy.", -1.2, False), ("Ring Mrs Abba Nathy.", -3, True), ("Bring Mrs Aber Nathy.", -1.2, True)],
)
def test_a_rare_word_that_the_readings_spell_differently_is_unsure(rival, odds, sure):
    assert guided(("Ring Mrs Abernathy.", -1), (rival, odds)).sure == sure


def test_they_never_outweigh_the_sound_nor_bend_a_new_name():
    assert guided(("Add silk to the list.", -0.2), ("Add milk to the list.", -4)).text == "Add silk to the list."
    assert guided(("Create order.py", -1), ("Create orders.py", -1.1)).text == "Create order.py"


@pytest.mark.parametrize("case", [{"language": "fr"}, {"dictate": "clipboard"}])
def test_they_have_no_say_in_another_language_or_in_dictation(case):
    readings = ("Take jam of the list.", -1), ("Take jam off the list.", -1.5)
    assert guided(*readings, **case).text == "Take jam of the list."


@pytest.mark.parametrize(
    ("said", "smoother"),
    [
        ("Add milk sparingly to the list.", "Add milk to the list."),
        ("Gently taking it off the list.", "Take it off the list."),
        ("Kindly take it off list.", "Take it off the list."),
        ("Do not undo that.", "Undo that."),
        ("Add no milk to the list.", "Add the milk to the list."),
        ("Take it off the list? Don't.", "Take it off the list? That."),
    ],
)
def test_no_reading_wins_by_leaving_out_a_word_or_a_negation(said, smoother):
    assert guided((said, -1), (smoother, -1.01)).text == said
    assert guided((smoother, -1), (said, -1.01)).text == smoother


def in_chinese(heard, rival, dictate=None):
    """Which of two close readings is chosen, when the rival is just how people put it."""
    vocabulary = Vocabulary(Settings())
    vocabulary.know(Names(), lambda: [rival])()
    vocabulary.observe(ModesChanged(speak=False, dictate=dictate))
    readings = [Reading(heard, "zh", -1, 3, 0, False), Reading(rival, "zh", -1.5, 3, 0, False)]
    return choose(readings, vocabulary.plausibility).text


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("读意下草稿", "读一下草稿"),
        ("新建一个文件家叫发票", "新建一个文件夹叫发票"),
        ("把红楼梦夹到书单里", "把红楼梦加到书单里"),
        ("在清单李家一条，买葱", "在清单里加一条买葱"),
    ],
)
def test_the_usual_phrasing_settles_how_a_chinese_request_is_framed(heard, meant):
    assert in_chinese(heard, meant) == meant
    assert in_chinese(heard, meant, dictate="clipboard") == heard


@pytest.mark.parametrize(
    ("said", "smoother"),
    [
        ("新建一个文件叫代办", "新建一个文件叫待办"),
        ("新建一个文件教世纪", "新建一个文件教世界"),
        ("记住两个数的乘积", "记住两个数的成绩"),
        ("在笔记里加一条鉴定笔迹", "在笔记里加一条鉴定笔记"),
        ("把攻势加到生词里", "把公式加到生词里"),
        ("把攻势夹到生词里", "把公式加到生词里"),
        ("搜索日治", "搜索日志"),
        ("读一下“期中”", "读一下“其中”"),
        ("读一下第七行", "读一下第一行"),
        ("别动草稿", "变动草稿"),
        ("慢慢读一下草稿", "读一下草稿"),
    ],
)
def test_it_never_changes_chinese_content_a_number_or_a_negation(said, smoother):
    assert in_chinese(said, smoother) == said


def test_a_chinese_name_is_no_surprise():
    vocabulary = Vocabulary(Settings())
    vocabulary.know(Names(files=("论文/致谢.md",)), lambda: ["读一下"])()
    assert vocabulary.plausibility("把致谢改短") > vocabulary.plausibility("把纸屑改短")


def test_a_word_that_was_heard_in_two_pieces_may_be_joined():
    assert guided(("Un do that.", -1), ("Undo that.", -1.2)).text == "Undo that."


def test_doubt_about_capitals_and_punctuation_is_no_doubt_about_the_words():
    assert guided(("Try again.", -2.6), ("try again", -2.7), ("Try again!", -3)) == Words("Try again.")
    assert not guided(("Try again.", -2.6), ("Dry again.", -2.7), ("Tie again.", -3)).sure


def test_a_short_request_that_people_often_make_is_not_held():
    assert guided(("Undo that.", -3)).sure
    assert guided(("撤销", -3)).sure
    assert not guided(("Undo bat.", -3)).sure
    assert not guided(("Undo that.", -6)).sure


def test_a_doubtful_voice_needs_a_sure_decode():
    mumble = Scripted(en=("Delete the files.", -0.8))
    assert heard(mumble, voice=0.8).text == ""
    assert heard(mumble) == Words("Delete the files.", sure=False)
    assert heard(Scripted(), voice=0.55).text == ""


def test_an_unknown_language_is_named():
    with pytest.raises(SaysoError, match="klingon"):
        heard(Scripted(), language="klingon")


def test_parts_join_with_spaces_only_in_english():
    assert join([Words("One."), Words(), Words("Two.")]).text == "One. Two."
    assert join([Words("好的。", "zh"), Words("再见。", "zh")]).text == "好的。再见。"


def test_silero_hears_no_speech_in_a_fan():
    fan = np.random.default_rng(0).normal(0, 2000, 48_000).astype("<i2").tobytes()
    assert [frame.speech for frame in Detector().feed(fan)] == [False] * 93


@pytest.mark.parametrize(("language", "invented"), [("en", "Delete."), ("zh", "字幕由志愿者提供")])
def test_what_whisper_would_invent_for_a_fan_clicks_or_silence_is_never_heard(monkeypatch, language, invented):
    monkeypatch.setattr(Transcriber, "_main", lambda _: Scripted(**{language: (invented, -0.1)}))
    transcriber = Transcriber(Settings(language=language, words=["delete"]), print)
    fan = np.random.default_rng(0).normal(0, 3000, 48_000)
    clicks = np.clip(5 * fan * np.exp(-(np.arange(48_000) % 2700) / 60), -32768, 32767)
    assert [transcriber.transcribe(sound.astype("<i2").tobytes()).text for sound in (fan, clicks, 0 * fan)] == [""] * 3


def test_live_words_change_only_when_two_decodes_agree():
    captions = Captions()
    decodes = ("Right a", "Write a script that", "Write a script that prints.")
    assert list(map(captions.hear, decodes)) == ["Right", "Right a script", "Write a script that"]


@pytest.mark.parametrize(
    ("text", "phrase", "rest"),
    [
        ("Computer, list the files.", "computer", "list the files."),
        ("Hey, Javis.", "jarvis", ""),
        ("Say so, what time is it?", "Sayso", "what time is it?"),
        ("小青亭，现在几点？", "小蜻蜓", "现在几点？"),
        ("小青年，现在几点？", "小蜻蜓", None),
        ("My computer is slow.", "computer", None),
        ("Compare the two.", "computer", None),
        ("Compute the sum.", "computer", None),
        ("Service is slow.", "jarvis", None),
        ("", "computer", None),
    ],
)
def test_the_wake_phrase_is_matched_by_sound_at_the_start(text, phrase, rest):
    assert after_phrase(text, phrase) == rest


@pytest.mark.parametrize(
    ("ending", "codec"), [("wav", "pcm_s16le"), ("mp3", "mp3"), ("m4a", "aac"), ("flac", "flac"), ("ogg", "libopus")]
)
def test_each_format_is_read_as_16_khz_mono(tmp_path, ending, codec):
    path = tmp_path / f"-音 a:b.{ending}"
    tone = np.repeat(np.sin(np.arange(48_000) * 2 * np.pi * 440 / 48_000) * 9000, 2).astype("<i2")
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=48_000)
        frame = av.AudioFrame.from_ndarray(tone[None], format="s16", layout="stereo")
        frame.rate = 48_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    samples = np.frombuffer(read_audio(path), "<i2")
    assert len(samples) == pytest.approx(16_000, abs=800)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440


def test_files_that_are_missing_not_audio_or_too_long_are_refused(tmp_path):
    (tmp_path / "text.mp3").write_text("not audio")
    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000 * 61))
    for name, problem in (("none.wav", "no audio file"), ("text.mp3", "Cannot read"), ("long.wav", "longer than")):
        with pytest.raises(SaysoError, match=problem):
            read_audio(tmp_path / name, minutes=1)


def test_a_failed_conversion_leaves_no_model_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(whisper_files.folders, "cache", lambda: tmp_path)
    monkeypatch.setattr(whisper_files.sys, "executable", "false")
    with pytest.raises(SaysoError, match="Could not convert"):
        whisper_files.install(str(tmp_path), lambda _: None)
    assert whisper_files.installed(str(tmp_path)) is None


def test_the_hub_is_asked_for_a_model_only_once(tmp_path, monkeypatch):
    (download := tmp_path / "download").mkdir()
    (download / "model.bin").touch()
    asked = []
    monkeypatch.setattr(whisper_files.folders, "cache", lambda: tmp_path)
    monkeypatch.setattr(whisper_files, "fetch", lambda repository, *_: asked.append(repository) or download)
    assert whisper_files.install("small", print) == whisper_files.install("small", print)
    assert asked == ["openai/whisper-small"]


def test_a_folder_in_the_workspace_is_not_taken_for_a_model(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "model.bin").touch()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SaysoError, match="no speech model"):
        whisper_files.installed("mine")
    assert whisper_files.installed(str(tmp_path / "mine")) == (tmp_path / "mine").resolve()


def test_a_graphics_card_without_its_libraries_gives_way_to_the_processor(monkeypatch, tmp_path):
    tried = []

    def load(_, folder, device):
        tried.append(device)
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    monkeypatch.setattr("sayso.voice.whisper.load_runtime", lambda: SimpleNamespace(get_cuda_device_count=lambda: 1))
    monkeypatch.setattr(Whisper, "_load", load)
    Whisper(tmp_path)
    assert tried == ["cuda", "cpu"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only the Linux build uses GNU OpenMP")
def test_the_decoders_threads_spin_briefly_and_other_programs_are_not_told_to():
    program = """
import os, sys, sayso.voice.activity as activity
seen = set()
sys.addaudithook(lambda event, _: event == "import" and seen.add(os.environ.get("OMP_WAIT_POLICY")))
activity.Silero()
print(*seen, flush=True)
os.system("printenv OMP_WAIT_POLICY GOMP_SPINCOUNT")
"""
    plain = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    done = subprocess.run(
        [sys.executable, "-c", program], env=plain | {"OMP_DISPLAY_ENV": "true"}, capture_output=True, text=True
    )
    assert "OMP_WAIT_POLICY = 'ACTIVE'" in done.stderr
    assert done.stdout == "None\n"
