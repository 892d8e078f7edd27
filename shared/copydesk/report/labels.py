"""A report's fixed words, and the direction of its text."""

import re
import unicodedata
from collections import Counter
from functools import cache
from importlib.resources import files

import yaml
from babel.core import get_global

_ASSETS = files("copydesk.report") / "assets"
_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")
_RIGHT_TO_LEFT = frozenset({"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"})


def asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


@cache
def _words_in(language: str, script: str) -> dict[str, str]:
    names = [f"labels/{each}.yaml" for each in (f"{language}-{script}", language, "en")]
    found: dict[str, str] = yaml.safe_load(asset(next(name for name in names if (_ASSETS / name).is_file())))
    return found


class Labels:
    """A report's fixed words in one language. Call it with a label's name and any values to fill in."""

    def __init__(self, language: str = "en") -> None:
        self.tag = language.replace("_", "-") if _TAG.fullmatch(language) else "en"
        self.language, *subtags = self.tag.lower().split("-")
        region = next((subtag.upper() for subtag in subtags if len(subtag) == 2 and subtag.isalpha()), "")
        likely = get_global("likely_subtags")
        usual = likely.get(f"{self.language}_{region}") or likely.get(self.language, "_Latn")
        stated = (subtag.title() for subtag in subtags if len(subtag) == 4)
        self.script: str = next(stated, usual.split("_")[1])
        self.rtl = self.script in _RIGHT_TO_LEFT
        self.has_italics = self.script in ("Latn", "Cyrl", "Grek")
        self._words = _words_in(self.language, self.script)

    def __call__(self, name: str, *values: object) -> str:
        return self._words[name].format(*values)

    def runs_right_to_left(self, text: str) -> bool:
        """Whether most of the text's letters do. The first is no guide: Arabic may open with a Latin name."""
        if text.isascii():
            return self.rtl and not any(map(str.isalpha, text))
        kinds = Counter(map(unicodedata.bidirectional, text))
        leftward = kinds["R"] + kinds["AL"]
        return leftward * 4 >= kinds["L"] if self.rtl else leftward > kinds["L"]
