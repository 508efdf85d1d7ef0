"""Written requests, said as a person would say them."""

import re

import numpy as np
from support.speech import MAN, WOMAN, silence, synthesize

RELEASE_S = 0.25
# Any other extension is spelled out, unless it is a word.
_EXTENSIONS = {"py": "pie", "txt": "text", "json": "jason", "toml": "tommel", "yaml": "yammel", "ini": "I N I"}
_NAME = re.compile(r"[\w/-]+\.[a-z]{1,4}\b|\w+(?:[_/]\w+)+", re.ASCII)


def as_said(text, known=""):
    """A name that occurs in `known` is said as plain words. In a new one, every separator is spelled."""

    def name(found):
        stem, _, extension = found[0].partition(".")
        underscore, dash = (" ", " ") if found[0] in known else (" underscore ", " dash ")
        said = stem.replace("_", underscore).replace("-", dash).replace("/", " slash ").replace("README", "read me")
        spelled = extension if re.search("[aeiou]", extension) else " ".join(extension.upper())
        return f"{said} dot {_EXTENSIONS.get(extension, spelled)}" if extension else said

    text = re.sub(r"(?<= )-([a-z]{1,3})\b", lambda flags: f"dash {' '.join(flags[1].upper())}", text)
    return re.sub(r"\bdot (py|txt)\b", lambda dot: f"dot {_EXTENSIONS[dot[1]]}", _NAME.sub(name, text))


def names_in(workspace):
    """Every path, and all the text that a name could come from."""
    paths = [path for path in workspace.rglob("*") if path.is_file()]
    return " ".join(f"{path.relative_to(workspace)} {path.read_text('utf-8', 'replace')}" for path in paths)


def recording(text, number):
    """The voices take turns. The sound ends when the key is released, a moment after the last word."""
    samples = np.frombuffer(synthesize(text, voice=(WOMAN, MAN)[number % 2]), "<i2")
    last_word_ends = np.flatnonzero(np.abs(samples) > 300)[-1]
    return samples[:last_word_ends].tobytes() + silence(RELEASE_S)
