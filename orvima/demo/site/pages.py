"""Turns templates into responses."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from orvima.demo.site import content
from orvima.demo.site.exchange import Response
from orvima.demo.site.records import Records


def _money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def _total(items: Mapping[str, int]) -> int:
    return sum(content.PRODUCTS[slug].cents * quantity for slug, quantity in items.items())


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(money=_money, total=_total)
_TEMPLATES.globals.update(content=content)


def page(template: str, records: Records, status: int = 200, /, **facts: object) -> Response:
    return Response(status, _TEMPLATES.get_template(f"{template}.html").render(records=records, **facts))


def problem(records: Records, status: int, title: str, detail: str) -> Response:
    return page("problem", records, status, title=title, detail=detail)
