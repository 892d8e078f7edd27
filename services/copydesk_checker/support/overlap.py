"""What the words of a claim and of its passages have in common."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from copydesk.text import terms

# A sentence, a paragraph and a section, roughly.
_STRETCH_TERMS = (10, 50, 150)
_ROOT_LETTERS = 5
_NAME = re.compile(r"(?<=[\s(“\"/-])[A-Z]\w*")
_NUMBER_DRESS = re.compile(r"(\d)(?:(?:st|nd|rd|th)\b|,(?=\d{3}))")
# The end of a number that runs into its unit, as in 64GB, or the v of v2.
_JOINED = re.compile(r"\d(?=[A-Za-z])|v(?=\d)")
_SIGNS = {"%": " percent ", "$": " dollar ", "€": " euro ", "£": " pound "}

# A writer adds these to join or soften sentences, so a source need not have them.
_FILLER = frozenset(
    terms(
        """according addition additionally although among another approach aspect based because become
        called certain commonly different due during ensure example factor finally furthermore generally
        give help hence however important include instance involve key known lastly lead like located make
        many might moreover named often order out over overall particular potential provide referred result
        several significant since sometimes specific take therefore thing though through thus typically up
        use usually various way well within"""
    )
)
_SAME_TERM = {
    terms(variant)[0]: terms(usual)[0]
    for variant, _, usual in (
        pair.partition("=")
        for pair in """one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11
        twelve=12 jan=january feb=february mar=march apr=april jun=june jul=july aug=august sep=september
        sept=september oct=october nov=november dec=december became=become began=begin born=birth
        built=build came=come children=child chose=choose dead=die death=die fell=fall found=find gave=give
        given=give grew=grow held=hold led=lead left=leave made=make men=man met=meet ran=run rose=rise
        said=say sold=sell spent=spend told=tell took=take went=go women=woman won=win written=write
        wrote=write""".split()  # noqa: SIM905
    )
}


def overlap(claim: str, passages: Sequence[str]) -> dict[str, float]:
    """The signals that the weights combine, or none if either side has no content word."""
    spoken = _terms(claim)
    stated = [_root(term) for term in _terms("\n".join(passages))]
    if not spoken or not stated:
        return {}
    said = [_root(term) for term in [term for term in spoken if term not in _FILLER] or spoken]
    wanted = set(said)
    missing = wanted.difference(stated)
    names = wanted.intersection(map(_root, _terms(" ".join(_NAME.findall(claim.strip())))))
    together = fmean(
        _most_in_one_stretch(wanted, stated, length + len(spoken)) / len(wanted) for length in _STRETCH_TERMS
    )
    return {
        "together": together,
        # Figures are left to the rules, which know their other spellings.
        "missing_names": math.log1p(len(names & missing)),
        "missing_ends": (said[0] in missing) + (said[-1] in missing),
    }


def _terms(text: str) -> list[str]:
    text = _JOINED.sub(r"\g<0> ", _NUMBER_DRESS.sub(r"\1", text))
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    return [_SAME_TERM.get(term, term) for term in terms(text)]


def _root(term: str) -> str:
    """Joins what the stemmer leaves apart, such as "Canada" and "Canadian"."""
    return term[:_ROOT_LETTERS] if term.isalpha() else term


def _most_in_one_stretch(wanted: set[str], stated: list[str], length: int) -> int:
    """A long page holds most words somewhere, so only those that stand near each other count."""
    hits = [(at, term) for at, term in enumerate(stated) if term in wanted]
    inside: Counter[str] = Counter()
    first = most = 0
    for at, term in hits:
        inside[term] += 1
        while hits[first][0] <= at - length:
            leaving = hits[first][1]
            inside[leaving] -= 1
            if not inside[leaving]:
                del inside[leaving]
            first += 1
        most = max(most, len(inside))
    return most
