"""What the words of a claim and of its passages have in common."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from copydesk.text import terms

_STRETCH_TERMS = 50
_ROOT_LETTERS = 5
_NAME = re.compile(r"(?<=[\s(“\"/-])[A-Z]\w*")
_NUMBER_DRESS = re.compile(r"(?<=\d)(?:(?:st|nd|rd|th)\b|,(?=\d{3}))")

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
    """The signals that the weights combine. The claim must have at least one term."""
    stated = _terms("\n".join(passages))
    spoken = _terms(claim)
    said = [term for term in spoken if term not in _FILLER] or spoken
    wanted = set(said)
    roots = set(map(_root, set(stated)))
    missing = {term for term in wanted if _root(term) not in roots}
    names = set(_terms(" ".join(_NAME.findall(claim.strip()))))
    pairs = set(pairwise(spoken))
    return {
        "in_one_stretch": _most_in_one_stretch(wanted, stated, _STRETCH_TERMS + len(spoken)) / len(wanted),
        "pairs_in_order": len(pairs.intersection(pairwise(stated))) / len(pairs)
        if pairs
        else float(not missing),
        "missing_specifics": math.log1p(sum(term in names or term[0].isdigit() for term in missing)),
        "missing_ends": (said[0] in missing) + (said[-1] in missing),
    }


def _terms(text: str) -> list[str]:
    return [_SAME_TERM.get(term, term) for term in terms(_NUMBER_DRESS.sub("", text))]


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
