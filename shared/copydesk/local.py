"""Where the local stack of a data folder can be reached."""

from pathlib import Path

from copydesk.contracts.base import Contract


class Address(Contract):
    url: str
    """With its token, which is why the file is private."""

    @staticmethod
    def file(data_dir: Path) -> Path:
        return data_dir / "stack.json"

    @classmethod
    def read(cls, data_dir: Path) -> "Address | None":
        try:
            return cls.model_validate_json(cls.file(data_dir).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
