"""Reading the desk's forms into contracts."""

import csv
import re
from collections.abc import AsyncIterator, Iterator
from functools import cache
from itertools import count, takewhile
from typing import Annotated, Any, TypeVar

from babel import Locale, localedata
from fastapi import Depends, HTTPException, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from copydesk.client import Client
from copydesk.contracts.plan import Part, Plan, Question, part_id_for
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk.runs.added_sources import sources_given
from copydesk.runs.state import RunState
from copydesk_gateway.desk.wording import form_errors
from copydesk_gateway.limits import MAX_FORM_FILES, too_large

T = TypeVar("T", bound=BaseModel)

_AND = re.compile(r"(?:^|\s+)and\s+")
_ONE_OR_TWO = "Is “{}” one name or several? Separate names with commas, or put one name in double quotes."
_LEGAL_FORM = re.compile(r"(inc|ltd|llc|llp|l\.?p|plc|co|corp|s\.?a|n\.?v|gmbh)\.?", re.IGNORECASE)


class SubmittedForm:
    """A submitted form. A field that was left empty was not given."""

    def __init__(self, form: FormData) -> None:
        self._form = form

    def all(self, name: str) -> list[str]:
        texts = (each.strip() for each in self._form.getlist(name) if isinstance(each, str))
        return [each.replace("\r\n", "\n") for each in texts if each]

    def text(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def lines(self, name: str) -> list[str]:
        return [stripped for line in self.text(name).splitlines() if (stripped := line.strip())]

    def names(self, name: str) -> list[str]:
        """Read a list split by lines or commas, with `and` before its last name.

        A name in quotes stays whole, as does a comma before `Inc.`.
        """
        found: list[str] = []
        for line in (lines := self.lines(name)):
            [pieces] = csv.reader([line[: csv.field_size_limit()]], skipinitialspace=True)
            pieces = [*filter(None, map(str.strip, pieces))]
            if pieces and not line.endswith('"') and len(last := _AND.split(pieces[-1])) > 1:
                if len(last) > 2 or len(pieces) == len(lines) == 1:
                    raise HTTPException(422, _ONE_OR_TWO.format(pieces[-1][:200]))
                pieces[-1:] = filter(None, last) if pieces[1:] else pieces
            for at, piece in enumerate(pieces):
                found.append(f"{found.pop()}, {piece}" if at and _LEGAL_FORM.fullmatch(piece) else piece)
        return found

    def given(self, *names: str) -> dict[str, str]:
        return {name: text for name in names if (text := self.text(name))}

    async def sources(self, client: Client) -> list[SourceRef]:
        """Validate the form's sources, and then upload its files."""
        named = [checked(SourceRef, url=each) for each in self.lines("urls")]
        named += [checked(SourceRef, collection=each) for each in self.all("collection")]
        return [await _uploaded(client, file) for file in self._files("files")] + named

    async def new_copies(self, client: Client) -> dict[str, SourceRef]:
        """Upload the files that were chosen in place of a report's own, by the label of the one replaced."""
        return {
            self.text(f"replaces.{field.removeprefix('copy.')}"): await _uploaded(client, file)
            for field in self._form
            if field.startswith("copy.")
            for file in self._files(field)
        }

    def _files(self, name: str) -> list[UploadFile]:
        files = [each for each in self._form.getlist(name) if isinstance(each, UploadFile) and each.filename]
        for file in files:
            if (file.size or 0) > MAX_FILE_BYTES:
                raise HTTPException(413, too_large(str(file.filename), MAX_FILE_BYTES))
        return files

    async def kept_sources(self, client: Client) -> list[SourceRef]:
        """List the ticked sources of the run that is being started again."""
        if not (kept := self.all("kept")):
            return []
        given = reusable_sources(await client.state(self.text("again")))
        return [ref for at, ref in enumerate(given) if "all" in kept or str(at) in kept]

    def plan(self, proposed: Plan) -> Plan:
        """Apply the form's edits to the proposed plan.

        A part with no title, or an empty question, is dropped.
        """
        parts = [self._part(part.id, part) for part in proposed.parts if self.text(f"{part.id}.title")]
        if title := self.text("new.title"):
            number = max(int(part.id[1:]) for part in proposed.parts) + 1
            parts.append(self._part("new", Part(id=part_id_for(number), title=title)))
        elif self.text("new.goal") or any(self._added("new")):
            raise HTTPException(
                422, "The part that you added needs a title. Give it one, or clear its fields."
            )
        if not parts:
            raise HTTPException(422, "A plan needs at least one part with a title.")
        if unasked := next((part for part in parts if not part.questions), None):
            raise HTTPException(
                422, f"The part “{unasked.title}” needs a question. Add one, or clear its title."
            )
        return checked(Plan, **dict(proposed) | {"parts": parts, "scenario": self.text("scenario")})

    def _part(self, key: str, part: Part) -> Part:
        edited = {
            "title": self.text(f"{key}.title"),
            "goal": self.text(f"{key}.goal"),
            "words": self.text(f"{key}.words") or part.words,
            "questions": tuple(self._questions(key, part)),
        }
        return checked(Part, **dict(part) | edited)

    def _questions(self, key: str, part: Part) -> Iterator[Question]:
        for at, question in enumerate(part.questions):
            if text := self.text(f"{key}.{at}.text"):
                required = bool(self.text(f"{key}.{at}.required"))
                dimension = "" if self.text(f"{key}.{at}.no_cell") else question.dimension
                yield question.model_copy(update={"text": text, "required": required, "dimension": dimension})
        for number, (text, required) in enumerate(self._added(key), len(part.questions) + 1):
            yield Question(id=f"{part.id}.q{number}", text=text, required=required)

    def _added(self, key: str) -> Iterator[tuple[str, bool]]:
        for row in takewhile(self._form.__contains__, (f"{key}.more{at or ''}" for at in count())):
            yield from ((text, bool(self.text(f"{row}.required"))) for text in self.lines(row))


async def _uploaded(client: Client, file: UploadFile) -> SourceRef:
    return await client.upload(str(file.filename)[-1_000:], await file.read())


def reusable_sources(state: RunState) -> list[SourceRef]:
    return [*dict.fromkeys(source for source in sources_given(state) if source.unreadable is None)]


def checked(shape: type[T], /, **fields: Any) -> T:
    """Validate a form's fields as a contract, or answer 422 with the fields' labels."""
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise HTTPException(422, form_errors(error)) from error


async def _filled(request: Request) -> AsyncIterator[SubmittedForm]:
    async with request.form(max_files=MAX_FORM_FILES) as form:
        yield SubmittedForm(form)


Form = Annotated[SubmittedForm, Depends(_filled)]


def language_code(typed: str) -> str:
    """Find a language's code from that code, its English name or its own name."""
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
