"""Groups of arguments that several tools share."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from orvima.page.effects.expectations import Expect
from orvima.page.reading.by_name import ByName, Use
from orvima.page.reading.targets import AtPoint, ByRef, BySelector, Target
from orvima.tools.declaration import Args, PageArgs
from orvima.urls import web_url

MAX_CHARS = 200_000
MAX_WAIT_MS = 300_000
Short = Annotated[str, Field(min_length=1, max_length=2000)]
Text = Annotated[str, Field(max_length=1_000_000)]
Milliseconds = Annotated[int, Field(ge=0, le=MAX_WAIT_MS)]
Url = Annotated[str, Field(max_length=100_000), AfterValidator(web_url)]


def target_of(
    ref: str | None, selector: str | None, named: ByName | None, x: float | None = None, y: float | None = None
) -> list[Target]:
    """The target that the arguments name, as a list of one or none."""
    if (x is None) != (y is None):
        raise ValueError("give both coordinates")
    ways: list[Target | None] = [
        ByRef(ref) if ref else None,
        BySelector(selector) if selector else None,
        named,
        AtPoint(x, y) if x is not None and y is not None else None,
    ]
    targets = [each for each in ways if each]
    if len(targets) > 1:
        raise ValueError("name the element in one way only")
    return targets


def by_name(name: str | None, role: str | None, near: str | None, use: Use) -> ByName | None:
    if not all(each.strip() for each in (name, role, near) if each is not None):
        raise ValueError("name, role and near cannot be blank")
    if near and not (name or role):
        raise ValueError("near needs a name or a role")
    return ByName(name or "", (role or "").strip().lower(), near or "", use) if name or role else None


class ShowingArgs(Args):
    """Arguments of a tool whose reply can have a page."""

    max_chars: Annotated[int, Field(ge=0, le=MAX_CHARS)] | None = None

    def most_chars(self) -> int | None:
        return self.max_chars


class SeldomShowingArgs(ShowingArgs):
    """The reply seldom has a page, and a client that drops the limit does no harm, so the tool list leaves it out."""

    unlisted: ClassVar[tuple[str, ...]] = ("max_chars",)


class ShowingPageArgs(ShowingArgs, PageArgs):
    pass


class ElementArgs(PageArgs):
    use: ClassVar[Use] = "press"
    ref: Short | None = None
    name: Short | None = None
    role: Short | None = None
    near: Short | None = None
    selector: Short | None = None

    @property
    def named(self) -> ByName | None:
        return by_name(self.name, self.role, self.near, self.use)

    @property
    def names_element(self) -> bool:
        return bool(target_of(self.ref, self.selector, self.named))


class MaybeTargetArgs(ElementArgs):
    required: ClassVar[int] = 0

    def targets(self) -> Sequence[Target]:
        return target_of(self.ref, self.selector, self.named)

    @model_validator(mode="after")
    def _names_enough(self) -> Self:
        if len(self.targets()) < self.required:
            raise ValueError("give the element's name, ref or selector" + " at both ends" * (self.required > 1))
        return self


class TargetArgs(MaybeTargetArgs):
    required: ClassVar[int] = 1


class PointableArgs(SeldomShowingArgs, TargetArgs):
    x: float | None = None
    y: float | None = None

    def targets(self) -> Sequence[Target]:
        return target_of(self.ref, self.selector, self.named, self.x, self.y)


class ExpectArgs(ShowingPageArgs):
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
