"""The site's state. Trials and tests read it to see whether a goal was reached."""

from pathlib import Path
from typing import Self

import pydantic

from orvima.errors import OrvimaError


class Order(pydantic.BaseModel):
    # Quantities by product.
    items: dict[str, int]
    name: str
    address: str
    shipping: str
    gift: bool = False
    cancelled: bool = False


class SupportMessage(pydantic.BaseModel):
    name: str
    email: str
    topic: str
    text: str


class Records(pydantic.BaseModel):
    cart: dict[str, int] = {}
    orders: dict[int, Order] = {}
    messages: dict[int, SupportMessage] = {}
    signed_in: bool = False
    accounts_deleted: int = 0

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except (OSError, ValueError):
            raise OrvimaError(
                "unavailable", f"{path} cannot be read. Delete it to start the Acme site afresh."
            ) from None

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".tmp")
        draft.write_text(self.model_dump_json(indent=2), encoding="utf-8")
        draft.replace(path)
