"""The manual's commands run, its links lead somewhere, and it names every setting."""

import re
import shlex
import shutil

import pytest

from copydesk.settings import Settings
from tests.workspace import EXAMPLES

pytestmark = pytest.mark.system

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WITH_COMMANDS = ["README.md", "getting-started.md", "sources.md", "pipelines.md", "checking.md", "reports.md"]


@pytest.mark.parametrize(
    "page", [each for each in PAGES if each.name in WITH_COMMANDS], ids=lambda page: page.name
)
def test_a_pages_commands_run_as_written(stack, page):
    shutil.copytree(EXAMPLES, stack.folder / "examples", dirs_exist_ok=True)
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)).replace("\\\n", " ")
    commands = [line for line in script.splitlines() if re.match(r"(\w+=\S+ )?copydesk ", line)]

    assert commands
    for line in commands:
        words = shlex.split(line, comments=True)
        at = words.index("copydesk")
        result = stack.run(*words[at + 1 :], **dict(each.split("=") for each in words[:at]))
        assert result.returncode == (3 if "# exits 3" in line else 0), f"{line}\n{result.stderr}"


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, f"{page.name}: {target}#{anchor}"


def test_every_setting_is_documented():
    text = (ROOT / "docs" / "reference" / "settings.md").read_text("utf-8")

    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in text] == []
