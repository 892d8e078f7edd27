"""The part of every prompt that describes the user's request."""

from typing import Any

from copydesk.contracts.tasks import Brief


def briefing(brief: Brief, *, voice: bool = False) -> dict[str, Any]:
    """Describe the request to an agent. `voice` adds the style guide and keywords, for those that write."""
    request = {
        "question": brief.question,
        "today": brief.today,
        "language": brief.language,
        "audience": brief.audience,
        "report_words": brief.words,
        "subjects": brief.subjects,
        "dimensions": [
            f"{dimension.name} (in {dimension.unit})" if dimension.unit else dimension.name
            for dimension in brief.dimensions
        ],
        "scenario": brief.scenario,
        "what_matters_to_this_reader": brief.priorities,
        "web": brief.web and (brief.filters.model_dump(mode="json", exclude_defaults=True) or True),
        "official_sites": brief.official_sites,
        "current_versions": brief.versions,
    }
    return {
        "request": {name: value for name, value in request.items() if value},
        "grades": {grade.name: grade.meaning for grade in brief.grades},
        "voice": brief.voice if voice else "",
        "keywords": brief.keywords if voice else (),
    }
