"""Turns a script's description of a part or a summary into the Markdown that a model would write.

A script gives each sentence as `text`, with perhaps `kind`, `cites`, `rests_on`, `label`, `calculations`,
`cells` and `question`.
"""

import re
from itertools import count


def as_markdown(answer, part):
    """Any other answer is left as it is."""
    form = answer.get("result") or answer if isinstance(answer, dict) else {}
    if not ("paragraphs" in form or "conclusion" in form):
        return answer
    writer = _Writer(part)
    # The first pass finds the claim id of each label.
    writer.write(form)
    written = {"markdown": writer.write(form)}
    return {"result": written} if "result" in answer else written


def _escaped(text):
    return re.sub(r"[\\*_<&|#]|^(?=[-+>])|(?<=^\d)(?=\.)", r"\\\g<0>", text) if "`" not in text else text


class _Writer:
    def __init__(self, part):
        self._part, self._ids = part, {}

    def write(self, form):
        self._numbers = count(1)
        if "paragraphs" in form:
            return "\n\n".join(self._section(form))
        blocks = [f"# {self._plain(form['title'])}", *self._section(form["summary"]), "---"]
        if table := form.get("table"):
            blocks.append(f"## {self._plain(table['heading'])}")
            rows = [(row["dimension"], row["cells"]) for row in table["rows"]]
            blocks.append(self._table(["Dimension", *table["subjects"]], rows))
        for section in filter(None, [form.get("weighing"), form["conclusion"]]):
            blocks += self._section(section)
        return "\n\n".join(blocks)

    def _section(self, section):
        yield f"## {self._plain(section['heading'])}"
        for paragraph in section["paragraphs"]:
            if paragraph.get("subheading"):
                yield f"### {self._plain(paragraph['subheading'])}"
            said = [*map(self._sentence, paragraph["sentences"])]
            yield (
                "\n".join(f"- {item}" for item in said)
                if paragraph.get("layout") == "list"
                else " ".join(said)
            )
            if code := paragraph.get("code"):
                yield f"```{self._marks(code)}\n{code['text']}\n```"
            if grid := paragraph.get("grid"):
                if grid.get("caption"):
                    yield f"{self._sentence(grid['caption'])} [{grid.get('chart') or 'caption'}]"
                yield self._table(grid["header"], [(line["name"], line["values"]) for line in grid["lines"]])

    def _table(self, header, rows):
        lines = [[*map(self._plain, header)], ["-"] * len(header)]
        lines += [[self._plain(name), *map(self._sentence, cells)] for name, cells in rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def _plain(self, text):
        next(self._numbers)
        return _escaped(text)

    def _sentence(self, sentence):
        return f"{_escaped(sentence['text'])} {self._marks(sentence)}".strip()

    def _marks(self, sentence):
        self._ids[sentence.get("label")] = f"{self._part}.c{next(self._numbers)}"
        kind = sentence.get("kind", "fact")
        named = [
            *sentence.get("cites", []),
            *(self._ids.get(one, one) for one in sentence.get("rests_on", [])),
        ]
        marks = [
            "from " * (kind == "analysis") + ", ".join(named) if named else "",
            "advice" * (kind == "judgement"),
            f"gap {sentence['question']}" if kind == "absence" and sentence.get("question") else "",
            *(f"= {calculation}" for calculation in sentence.get("calculations", [])),
            *(f"{cell['row']} @ {cell['column']}" for cell in sentence.get("cells", [])),
        ]
        return f"[{'; '.join(filter(None, marks))}]" if any(marks) else ""
