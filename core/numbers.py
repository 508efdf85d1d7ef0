"""The English words for numbers. In `COUNTS`, a word's place is its value."""

# ruff: noqa: SIM905

COUNTS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
# The value of each word of COUNTS and TENS.
NUMBERS = {word: value for value, word in enumerate(COUNTS)} | {word: 10 * n for n, word in enumerate(TENS, 2)}
