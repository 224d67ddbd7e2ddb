"""Groups of arguments that several tools share."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from orvima.page.effects.expectations import Expect
from orvima.page.reading.targets import AtPoint, ByRef, BySelector, Target
from orvima.tools.declaration import PageArgs
from orvima.urls import web_url

MAX_WAIT_MS = 300_000
Short = Annotated[str, Field(min_length=1, max_length=2000)]
Text = Annotated[str, Field(max_length=1_000_000)]
Milliseconds = Annotated[int, Field(ge=0, le=MAX_WAIT_MS)]
Url = Annotated[str, Field(max_length=100_000), AfterValidator(web_url)]


def target_of(ref: str | None, selector: str | None, x: float | None = None, y: float | None = None) -> list[Target]:
    """The target that the arguments name, as a list of one or none."""
    if (x is None) != (y is None):
        raise ValueError("give both coordinates")
    named: list[Target | None] = [
        ByRef(ref) if ref else None,
        BySelector(selector) if selector else None,
        AtPoint(x, y) if x is not None and y is not None else None,
    ]
    targets = [each for each in named if each]
    if len(targets) > 1:
        raise ValueError("name the element in one way only")
    return targets


class MaybeTargetArgs(PageArgs):
    required: ClassVar[int] = 0
    ref: Short | None = None
    selector: Short | None = None

    def targets(self) -> Sequence[Target]:
        return target_of(self.ref, self.selector)

    @model_validator(mode="after")
    def _names_enough(self) -> Self:
        if len(self.targets()) < self.required:
            raise ValueError("name the element by ref or selector" + " at both ends" * (self.required > 1))
        return self


class TargetArgs(MaybeTargetArgs):
    required: ClassVar[int] = 1


class PointableArgs(TargetArgs):
    x: float | None = None
    y: float | None = None

    def targets(self) -> Sequence[Target]:
        return target_of(self.ref, self.selector, self.x, self.y)


class ExpectArgs(PageArgs):
    expect_url: Short | None = None
    expect_text: Short | None = None
    expect_for: Short | None = None
    expect_count: Annotated[int, Field(ge=0)] | None = None
    expect_timeout_ms: Milliseconds = 5000

    @model_validator(mode="after")
    def _count_has_selector(self) -> Self:
        if self.expect_count is not None and not self.expect_for:
            raise ValueError("expect_count needs expect_for, the CSS selector to count")
        return self

    def expect(self) -> Expect:
        seconds = self.expect_timeout_ms / 1000
        return Expect(self.expect_url, self.expect_text, self.expect_for, self.expect_count, seconds)
