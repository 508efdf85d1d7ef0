"""Requests for a program that only prints some words."""

import json
import re

_PRINTS = re.compile(
    r"(?:\b(?:print|output|say)(?:s|ing)? (?:out )?|(?:输出|打印|显示)出?(?:一[句行])?[:：]?\s*)"
    r"(?P<words>[^\n,，。]{1,40}?)(?: instead| now|吧)?[.。]?\Z"
)
_COMPUTED = re.compile(
    r"\b(?:the|an?|all|each|every|its?|their|them|my|how|what|whether|if|of|from|to|times|twice|today's|current|random|"
    r"numbers?|first|squares?|primes?|plus|when|for each|with)\b"
    r"|[的到和至乘加表数次遍个]|\d\D+\d|结果|当前|今天|所有|随机|时间|日期",
    re.IGNORECASE,
)
_HAS_LOGIC = re.compile(
    r"function|\b(?:and|then|if|when|loop|asks?|reads?|takes?|given|inputs?|per)\b|函数|并|然后|如果|循环|输入|读|算|按|根据|[加减]",
    re.IGNORECASE,
)
_PRINTED = re.compile(r"""(?:print|console\.log|echo|puts)[( ](?P<text>"[^"\n]*"|'[^'\n]*')\)?;?$""", re.MULTILINE)
_MAKE_IT = re.compile(
    r"(?:\b(?:make|have|get|let|change)(?: \S+){1,3}|\bshould) (?<!the )(?:print|say|output) "
    r"|(?:改[成为]|让.{1,12})(?:打印|输出|显示)",
    re.IGNORECASE,
)
_AS_WELL = re.compile(
    r"\b(?:also|too|as well|add|another|instead of|after|before|first|then)\b|[也还加]|再(?!改|换)|之[前后]", re.I
)


def words_to_print(request: str) -> str | None:
    """None if they stand for something to work out."""
    printed = _PRINTS.search(request)
    if not printed or _COMPUTED.search(printed["words"]) or _HAS_LOGIC.search(request[: printed.start()]):
        return None
    return printed["words"].strip("\"'“”‘’ ")


def with_other_words(code: str, request: str) -> str | None:
    """A program that prints one text, made to print what the request says instead."""
    words, printed = words_to_print(request), list(_PRINTED.finditer(code))
    if not words or len(printed) != 1 or not _MAKE_IT.search(request) or _AS_WELL.search(request):
        return None
    if re.search(r"[$`]", words) or re.search(rf"\b{re.escape(words)}\b", _PRINTED.sub("", code)):
        # They would be run, or they are a name in the code.
        return None
    start, end = printed[0].span("text")
    return code[:start] + json.dumps(words, ensure_ascii=False) + code[end:]
