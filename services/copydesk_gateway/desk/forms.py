"""Reading the desk's forms into contracts."""

from collections.abc import AsyncIterator, Iterator
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request
from pydantic import BaseModel
from starlette.datastructures import FormData, UploadFile

from copydesk.client import Client
from copydesk.contracts.base import explain
from copydesk.contracts.plan import Part, Plan, Question
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk_gateway.limits import MAX_FORM_FILES, too_large

T = TypeVar("T", bound=BaseModel)


class Filled:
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

    def given(self, *names: str) -> dict[str, str]:
        return {name: text for name in names if (text := self.text(name))}

    async def sources(self, client: Client) -> list[SourceRef]:
        """Its files are uploaded, once all else about its sources is known to be right."""
        files = [
            each for each in self._form.getlist("files") if isinstance(each, UploadFile) and each.filename
        ]
        for file in files:
            if (file.size or 0) > MAX_FILE_BYTES:
                raise HTTPException(413, too_large(str(file.filename), MAX_FILE_BYTES))
        named = [checked(SourceRef, url=each) for each in self.lines("urls")]
        named += [checked(SourceRef, collection=each) for each in self.all("collection")]
        return [await client.upload(str(each.filename)[-1_000:], await each.read()) for each in files] + named

    def plan(self, proposed: Plan) -> Plan:
        """The proposed plan as it was edited. A part with no title is left out, like an empty question."""
        parts = [self._part(part.id, part) for part in proposed.parts if self.text(f"{part.id}.title")]
        if title := self.text("new.title"):
            number = max(int(part.id[1:]) for part in proposed.parts) + 1
            parts.append(self._part("new", Part(id=f"p{number}", title=title)))
        if not parts:
            raise HTTPException(422, "A plan needs at least one part with a title.")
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
                yield question.model_copy(update={"text": text, "required": required})
        for number, text in enumerate(self.lines(f"{key}.more"), len(part.questions) + 1):
            yield Question(id=f"{part.id}.q{number}", text=text)


def checked(shape: type[T], /, **fields: Any) -> T:
    try:
        return shape.model_validate(fields)
    except ValueError as error:
        raise HTTPException(422, explain(error)) from error


async def _filled(request: Request) -> AsyncIterator[Filled]:
    async with request.form(max_files=MAX_FORM_FILES) as form:
        yield Filled(form)


Form = Annotated[Filled, Depends(_filled)]
