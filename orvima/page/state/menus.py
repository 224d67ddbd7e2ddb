"""What a tab remembers of a site's header, menus and footer from one page to the next."""

from collections.abc import Collection, Sequence

import attrs

from orvima.page.state.frames import Document

_MOST_CONTROLS = 5000


@attrs.frozen
class MenuLine:
    # As a reply has it, with its refs.
    shown: str
    # As the page's script has it.
    text: str


@attrs.define
class Menus:
    # The ref number of each control, by its origin and its key.
    numbers: dict[tuple[str, str], int] = attrs.Factory(dict)
    # The document whose outline the model was last given.
    told_of: Document | None = None
    # The lines of the last page of each origin that the model was given.
    _told: dict[str, list[MenuLine]] = attrs.Factory(dict)

    def keep_number(self, origin: str, key: str, number: int) -> None:
        self.numbers[origin, key] = number
        if len(self.numbers) > _MOST_CONTROLS:
            del self.numbers[next(iter(self.numbers))]

    def told(self, origin: str) -> Sequence[MenuLine]:
        return self._told.get(origin, ())

    def tell(self, document: Document, origin: str, lines: Sequence[MenuLine]) -> None:
        self.told_of, self._told[origin] = document, list(lines)

    def outdate(self, texts: Collection[str]) -> None:
        """These lines have changed since, so a later page must show them even if they change back."""
        for lines in self._told.values() if texts else ():
            lines[:] = [line for line in lines if line.text not in texts]
