"""The keywords that every call with `data` shares, checked."""

from dataclasses import dataclass
from typing import Any

from visiplex.base.errors import check_choice, check_count
from visiplex.inputs.bars import Resample, bar_length
from visiplex.inputs.columns import listed, named_columns
from visiplex.inputs.times import SPACINGS, Spacing
from visiplex.inputs.transforms import TRANSFORMS, Transform


@dataclass(frozen=True)
class Keywords:
    time: Any = None
    columns: Any = None
    value: Any = None
    by: str | None = None
    exclude: Any = None
    transform: Transform | None = None
    resample: Resample | None = None
    spacing: Spacing | None = None
    axis: int = 0

    def __post_init__(self) -> None:
        check_choice("transform", self.transform, TRANSFORMS)
        check_choice("spacing", self.spacing, SPACINGS)
        check_count("axis", self.axis, 0, 1)
        bar_length(self.resample)
        # Names may come from a generator, and are read more than once.
        for option in ("columns", "value", "exclude"):
            if (names := getattr(self, option)) is not None:
                object.__setattr__(self, option, listed(names))

    def keeps(self, name: str) -> bool:
        """Whether a series of a long table is left, for when not all the names are known."""
        chosen = self.columns is None or name in listed(self.columns)
        return chosen and name not in listed(self.exclude)

    def series(self, names: list[str], frame_columns: list[str]) -> list[str]:
        """The series of a long table that are left. There, exclude= may name columns too."""
        unwanted = [n for n in listed(self.exclude) if n in names or n not in frame_columns]
        dropped = set(named_columns(names, unwanted, "exclude"))
        kept = names if self.columns is None else named_columns(names, self.columns, "columns")
        return [name for name in kept if name not in dropped]
