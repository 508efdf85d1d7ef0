"""Kinds of sentence that their wording alone gives away."""

import re

_QUESTION = re.compile(
    r"^(?:\w+\W+){0,3}?(?:wh(?:at(?! an?\b)|en|ere|ich|o|y)|how)\b"
    r"|^(?:is|are|does|do|did) (?!it\b|that\b|the same)|[?？]$"
    r"|什么|哪|谁|几|多少|多[大久长]|啥|吗|有没有",
    re.IGNORECASE,
)
_IS_ON = re.compile(
    r"(?:\w+, )?(?:is|are) (?:there (?:any |an? )?|(?!it\b|you\b|there\b))([^,.]{1,60}?) "
    r"(?:still |already )?(?:on|in) +(?:(?:it|there)\b|the |my |our |\S+\.\w)[^,]{0,40}\?$",
    re.IGNORECASE,
)
_NICETY = (
    r"ok(?:ay)?|great|good|nice(?: one)?|lovely|perfect|brilliant|cool|excellent|awesome|wonderful|right|oh|ah|ha|"
    r"that['’]?s (?:all|it|great|perfect)|for (?:now|today|that|the help)|so much|very much|a lot|many|"
    r"[好行嗯]的?|太好了|不错|很好|非常|[你啦啊了哈呀]"
)
_THANKING = r"thanks?(?: you)?|cheers|ta|much appreciated|谢谢|多谢|感谢|谢了|辛苦"
_THANKS = re.compile(rf"(?:(?:{_NICETY})\W*)*(?:(?:{_THANKING})\W*)(?:(?:{_NICETY}|{_THANKING})\W*)*", re.IGNORECASE)
# How a letter closes, with the few short lines of a signature.
SIGN_OFF = re.compile(
    r"(?<=\n\n)(?:(?:(?:best|kind|warm|yours|many|with) ){0,2}"
    r"(?:regards|wishes|sincerely|faithfully|truly|thanks|thank you|best|love|cheers)[,!]|此致|祝好[!！，]?)"
    r"(?:\s{1,4}[^\n]{1,40}){0,4}+\s*\Z",
    re.IGNORECASE,
)


def asked_after(request: str) -> str:
    """The tea of "is there any tea on the list?". Empty for any other request."""
    said = _IS_ON.match(request)
    return said[1] if said else ""


def is_question(request: str) -> bool:
    return bool(_QUESTION.search(request))


def is_thanks(request: str) -> bool:
    """It asks for nothing, and leaves "it" and "that" as they were."""
    return len(request) < 60 and bool(_THANKS.fullmatch(request))
