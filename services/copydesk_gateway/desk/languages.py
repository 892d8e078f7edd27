"""A language as a person names it."""

from functools import cache

from babel import Locale, localedata
from fastapi import HTTPException


def code_of(typed: str) -> str:
    """From its code, its English name or its own."""
    english = Locale("en").languages
    by_name = {name.casefold(): code for code, name in english.items()}
    if typed.casefold() in by_name and typed not in english:
        return str(by_name[typed.casefold()]).replace("_", "-")
    if typed.replace("_", "-").partition("-")[0].lower() in english:
        return typed
    if code := _by_own_name().get(typed.casefold()):
        return code
    raise HTTPException(
        422,
        f"Language: “{typed[:60]}” is not known. Give a name or a code, such as German or de.",
    )


@cache
def _by_own_name() -> dict[str, str]:
    codes = (each for each in localedata.locale_identifiers() if len(each) == 2)
    return {name.casefold(): code for code in codes if (name := Locale(code).get_language_name())}
