"""Finding and changing the value of a `name = value` line, in any of the forms that such lines take."""

import json
import re

from rapidfuzz import fuzz

from .numbers import SPELLED, value_of

# Long lines are left out and blanks are not given back, or matching would take seconds.
_SETTING = re.compile(
    r"""^(?=.{0,500}+$)[ \t]*+(?:export |const |let |var |- )?["']?(?P<key>\w[\w. -]*?)["']?(?:: \w+(?= =))?"""
    r"""[ \t]*+[=:：,][ \t]*+(?P<quote>["']?)(?P<value>.*?)(?P=quote)[,;]?(?:[ \t]++(?:#|//).*)?$""",
    re.MULTILINE,
)
_AMOUNT = re.compile(rf"(?P<number>-?\d[\d,]*(?:\.\d+)?|{SPELLED})\s*(?P<unit>.*)", re.IGNORECASE)
_USUAL_UNIT = re.compile(r"seconds?|secs?|times|秒钟?|[次个]")
_OTHER_UNIT = re.compile(r"(?<![a-z])(?:ms|millis\w*|mins?|minutes|hours|days)\b")
_ANOTHER_SETTING = re.compile(r"""[,;] *["']?\w+["']? *[=:]""")
# Settings are named in English, whatever language they are spoken of in.
_IN_ENGLISH = {
    "重试": "retry retries", "超时": "timeout", "端口": "port", "主机": "host", "日志": "log logging", "级别": "level",
    "调试": "debug", "主题": "theme", "语言": "language locale", "字体": "font", "字号": "font size",
    "颜色": "color colour", "最大": "max maximum", "最小": "min minimum", "上限": "max limit", "大小": "size",
    "宽": "width", "高度": "height", "间隔": "interval", "延迟": "delay", "缓存": "cache", "版本": "version",
    "名称": "name", "名字": "name", "标题": "title", "用户": "user username", "密码": "password", "邮箱": "email",
    "地址": "address url", "路径": "path", "目录": "dir folder", "数据库": "database db", "连接": "connections",
    "线程": "threads", "进程": "workers", "货币": "currency", "价格": "price", "税": "tax", "折扣": "discount",
    "时区": "timezone", "模式": "mode", "阈值": "threshold", "备份": "backup", "通知": "notifications",
    "音量": "volume", "速度": "speed", "押金": "deposit",
}  # fmt: skip
_ASKING = re.compile(
    r"\b(?:what(?:['’]s)?|which|how (?:many|much|long)|is|are|does(?!.* do\b)|ha(?:s|ve)|get|uses?|it|there|we|my|our|"
    r"set|setting|value|at|on|off|switched|turned|enabled|now|currently|and|so|tell me)\b"
    r"|多少|什么|[开关]着|[的是吗呢几里了]|现在|设置?[成为]?",
    re.IGNORECASE,
)
_SWITCHES = (("true", "false"), ("on", "off"), ("yes", "no"))


def is_setting(text: str, name: str) -> bool:
    return any(_spoken(match["key"]) == _spoken(name) != [] for match in _SETTING.finditer(text))


def setting_asked_for(text: str, question: str) -> tuple[str, str] | None:
    """The name and value of the one setting that the question is about, if it has no word for anything else."""
    if not (match := _named(text, question, question)) or _ANOTHER_SETTING.search(value := match["value"]):
        return None
    own, rest = [*_spoken(match["key"]), *_section(text, match.start())], _ASKING.sub(" ", question)
    for chinese, english in _IN_ENGLISH.items():
        rest = rest.replace(chinese, " ") if _likeness(english.split()[:1], own) else rest
    is_all = all(_likeness([word], own) for word in _spoken(rest))
    return (match["key"], value) if is_all and value and value[-1] not in "[{(|>" else None


def _named(text: str, name: str, request: str, old: str = "") -> re.Match[str] | None:
    words, asked = _said(name), _said(request)
    scored = [
        (score + 0.3 * _likeness(_section(text, match.start()), asked), match)
        for match in _SETTING.finditer(text)
        if (score := _likeness(_name(text, match), words) + (match["value"] == old != "")) >= 0.5
    ]
    scored.sort(key=lambda pair: -pair[0])
    return None if not scored or (len(scored) > 1 and scored[1][0] == scored[0][0]) else scored[0][1]


def with_setting(text: str, name: str, value: str | bool, request: str, old: str = "") -> str | None:
    """Changes the value of the one setting whose name was said. A bool changes only a switch."""
    if not (match := _named(text, name, request, old)):
        return None
    is_a_row = "," in match["value"] and not match["quote"] and "," in text[match.end("key") : match.start("value")]
    if is_a_row or _ANOTHER_SETTING.search(match["value"]) or (match["quote"] and match["quote"] in match["value"]):
        return None
    written = _like(match, value)
    return None if written is None else text[: match.start("value")] + written + text[match.end("value") :]


def _name(text: str, setting: re.Match[str]) -> list[str]:
    """`enabled` goes by the name of its section."""
    is_the_switch = setting["key"].lower() in ("enabled", "enable", "active")
    return (is_the_switch and _section(text, setting.start())) or _spoken(setting["key"])


def _section(text: str, at: int) -> list[str]:
    """The words of the [heading] above."""
    start = text.rfind("\n[", 0, at) + 1
    return _spoken(text[start : start + 100].partition("]")[0]) if text.startswith("[", start) else []


def _spoken(name: str) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\x00-\x7f]+", name)
    return [word.lower() for word in words if word.lower() not in ("the", "a", "of", "in", "to")]


def _said(words: str) -> list[str]:
    return _spoken(words) + [
        word for chinese, english in _IN_ENGLISH.items() if chinese in words for word in english.split()
    ]


def _likeness(key: list[str], said: list[str]) -> float:
    hits = sum(
        any(fuzz.ratio(word, other) > 80 or (not word.isascii() and word in other) for other in said) for word in key
    )
    return hits / len(key) + 0.1 * hits if hits and (hits * 2 >= len(key) or hits == len(said)) else 0


def _like(setting: re.Match[str], value: str | bool) -> str | None:
    """The new value in the old one's form: "five seconds" for a number is 5. None if that takes thought."""
    if not setting["quote"] and setting["value"].endswith(("}", "]", ")")):
        # Only a part of a table, a list or a call can be meant.
        return None
    current, said = setting["value"], str(value).strip("\"'“”‘’")
    pair = next((pair for pair in _SWITCHES if current.lower() in pair), None)
    if pair and (side := next((p.index(said.lower()) for p in _SWITCHES if said.lower() in p), None)) is not None:
        return pair[side].capitalize() if current[0].isupper() else pair[side]
    if isinstance(value, bool) or (pair and " " in said):
        return None
    if quote := setting["quote"]:
        return None if quote in said or "\\" in said else said
    if not re.fullmatch(r"-?[\d._]+", current):
        # Bare, these would start a comment or another key in YAML.
        return json.dumps(said, ensure_ascii=False) if ":" in setting[0] and re.search(r": |(?:^| )#", said) else said
    if not (amount := _AMOUNT.fullmatch(said)):
        return None
    number, unit, line = amount["number"], amount["unit"].lower(), setting[0].lower()
    is_its_unit = unit.rstrip("s") in (word.rstrip("s") for word in _spoken(setting[0]))
    if unit and not is_its_unit and not (_USUAL_UNIT.fullmatch(unit) and not _OTHER_UNIT.search(line)):
        return None
    return number.replace(",", "") if re.search(r"\d", number) else str(value_of(number))
