"""Templates, and how values read in them. Everything is escaped, and nothing builds HTML from strings."""

from datetime import UTC, datetime
from decimal import Decimal
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from copydesk.contracts.sources import MAX_FILE_BYTES
from copydesk.contracts.view import RunView
from copydesk.pipelines.definitions import AUDIT
from copydesk.pipelines.engines import abilities_of
from copydesk.report.labels import Labels
from copydesk.report.references import attribution, caveats
from copydesk.text import clip, counted, printable
from copydesk_gateway import limits
from copydesk_gateway.auth import name_of, person_of
from copydesk_gateway.desk import marks
from copydesk_gateway.desk.wording import for_the_desk


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    person = person_of(request)
    html = _TEMPLATES.get_template(f"{template}.html").render(
        page=template,
        path=request.scope["path"],
        reviewer=name_of(request),
        person=person,
        may_decide=bool(person and person.may_decide),
        may_raise_budget=bool(person and person.may_raise_budget),
        **values,
    )
    return HTMLResponse(html, status)


def _dollars(usd: Decimal, places: int = 2) -> str:
    """Format money. A small amount shows as `<$0.01`, never as nothing."""
    least = Decimal(10) ** -places
    return f"<${least}" if 0 < usd < least / 2 else f"${usd:,.{places}f}"


def _share(part: Decimal, whole: Decimal) -> str:
    return f"{min(part / whole, Decimal(1)) if whole else 0:.2%}"


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _is_preview(run: RunView) -> bool:
    """Whether a run has finished a report that only quotes its sources."""
    return (
        run.status == "verified" and run.pipeline != AUDIT and abilities_of(run.engine).writes == "quotations"
    )


def _shown(value: object) -> object:
    """Remove control characters from a template's text, since they could make a figure read backwards."""
    return printable(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("copydesk_gateway.desk"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    dollars=_dollars,
    share=_share,
    counted=counted,
    label=_label,
    moment=_moment,
    clip=clip,
    plainly=for_the_desk,
)
_TEMPLATES.globals.update(
    abilities_of=abilities_of,
    attribution=partial(attribution, say=Labels()),
    caveats=caveats,
    is_preview=_is_preview,
    marks=marks,
    limits=limits,
    MAX_FILE_BYTES=MAX_FILE_BYTES,
    AUDIT=AUDIT,
)
