"""Keys and passwords are masked before any text is stored or logged."""

import re

MASK = "[masked]"

# Every repeat is bounded or cannot restart inside itself, so that masking stays linear.
_KEYS = re.compile(
    r"""
    -----BEGIN[A-Z ]{0,20}PRIVATE\ KEY.*?(?:-----END[A-Z ]{0,30}-----|\Z)
    | (?<![\w-]) (?:
        (?:sk|gsk|xai|tvly|glpat|pypi|xox[a-z]|[sr]k_live|[sr]k_test|gh[pousr]|github_pat|hf|npm)
          [-_] (?=[\w-]{0,40}[0-9A-Z]) [\w-]{16,} (?![\w-]|\.[a-z]{1,4}\b)
      | (?:AKIA|ASIA)[0-9A-Z]{16}\b
      | AIza[\w-]{30,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    )
    """,
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_PASSWORD = r"pass(?:word|wd|phrase|code)"
_KEY = r"(?:api|access|secret|private)[ _-]?key"
_ASSIGNED = r"""["']?[ \t]{0,8}[=:][ \t]{0,8}"""
_VALUE = r"""(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[!#-&*-+\--:<-~]{1,500}(?<![.?]))"""
# In each of these the first group stays and the rest is masked.
_LABELLED = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)",
        r"(\bbearer |\bauthorization: basic )[\w.~+/=-]{16,}",
        # Code, such as `password = ask()` or `password: str`, is left alone.
        rf"""((?:{_PASSWORD}|{_KEY}){_ASSIGNED})(?![=$]|[\w.]+[(\[]|(?:str|none|null)\b){_VALUE}""",
        rf"""((?:secret|token){_ASSIGNED})(?![\w.]+[(\[])(?=\S{{8}})(?=\S{{0,40}}\d){_VALUE}""",
        rf"(--{_PASSWORD} ){_VALUE}",
        rf"(\b(?:{_PASSWORD}|{_KEY}|(?-i:PIN))(?: (?:for|to|of|on|at)(?: \S{{1,40}}){{1,4}}?)?"
        r" (?:is|was|to)(?: now)?:? )"
        r"(?!(?:an?|the|my|in|on|at|not|now|too|so|for|to|be|very|still|wrong|required|incorrect|invalid|missing"
        rf"|something|stored|saved|set|kept|weak|empty)\b){_VALUE}",
        rf"(\b{_PASSWORD} )(?=[!-~]{{4}})(?=[!-~]{{0,40}}\d){_VALUE}",
        rf"(\btoken is )(?=\S{{8}})(?=\S{{0,40}}\d){_VALUE}",
        rf"((?:密码|口令|密钥|令牌)(?:是|为|改成了?|改为|设为|[:：=])?[:： ]{{0,2}})(?=[!-~]{{4}}){_VALUE}",
    )
]


def mask(text: str) -> str:
    text = _KEYS.sub(MASK, text)
    for pattern in _LABELLED:
        text = pattern.sub(lambda found: found[0] if MASK in found[0] else found[1] + MASK, text)
    return text


def is_labelled_secret(label: str, value: str) -> bool:
    """Whether a value that is kept apart from its label, as a tool's argument is, would be masked beside it."""
    start = re.sub('["\n]', " ", value[:100])
    return mask(f'{label}="{start}"') == f"{label}={MASK}"
