"""Pages whose text is known, rendered by the browser, and spoiled as scans and photographs are."""

import base64
import html
import io
import random
import re
from pydoc_data.topics import topics
from typing import NamedTuple

import numpy as np
from PIL import Image

KINDS = ("light", "dark", "small", "skewed", "noisy")


class Material(NamedTuple):
    seed: int
    fonts: tuple[str, ...]
    topics: list[str]
    labels: tuple[str, ...]


# The two sets share no seed, font or sentence. Tune the OCR on the first, and report on the second.
TUNING = Material(
    1000,
    ("DejaVu Sans", "Liberation Serif", "DejaVu Sans Mono"),
    sorted(topics)[::2],
    ("Save", "Cancel", "Sign in", "Next page", "Delete", "Add to cart", "Help"),
)
HELD_OUT = Material(
    2000,
    ("Liberation Sans", "DejaVu Serif", "Liberation Mono", "Liberation Sans Narrow"),
    sorted(topics)[1::2],
    ("Submit", "Go back", "Download", "Edit profile", "Retry", "Pay now", "Share"),
)
_LIGHT = (("#fff", "#111", "#767676"), ("#f6f8fa", "#24292f", "#6e7781"), ("#fdf6e3", "#333", "#657b83"))
_DARK = (("#121212", "#e0e0e0", "#8a8a8a"), ("#0d1117", "#c9d1d9", "#7d8590"), ("#002b36", "#93a1a1", "#657b83"))


def _sentences(names):
    prose = " ".join(" ".join(topics[name] for name in names).split())
    return set(re.findall(r"(?<=\. )[A-Z][a-z]+ (?:[A-Za-z0-9 ,;()]|-(?!-)){40,140}\.", prose))


def _page(material, kind, number):
    """HTML, and its text in reading order."""
    rng = random.Random(f"{material.seed} {kind} {number}")
    pool = sorted(_sentences(material.topics) - (_sentences(TUNING.topics) if material is HELD_OUT else set()))
    ground, ink, muted = rng.choice(_DARK if kind == "dark" else _LIGHT)
    size = rng.choice((9, 10, 11) if kind == "small" else (13, 14, 15, 16))
    title = " ".join(rng.choice(pool).split()[:4])
    paragraphs = [" ".join(rng.sample(pool, 2)) for _ in range(3)]
    order = f"Order {rng.randrange(10**5, 10**6)} of {rng.randrange(1, 29)} March 2024: ${rng.randrange(10, 999)}.{rng.randrange(10, 99)}"
    aside, labels = rng.choice(pool), rng.sample(material.labels, 2)
    body = "".join(f"<p>{html.escape(each)}</p>" for each in (*paragraphs, order))
    markup = f"""<body style="margin:60px 80px;width:{size * 52}px;background:{ground};color:{ink};font:{size}px/1.5 '{material.fonts[number % len(material.fonts)]}'">
        <h2>{title}</h2>{body}<p style="color:{muted}">{aside}</p>
        <button style="font:inherit;padding:.5em 1em;border:0;border-radius:5px;background:#1f6feb;color:#fff">{labels[0]}</button>
        <button style="font:inherit;padding:.5em 1em;border:1px solid {muted};border-radius:5px;background:none;color:inherit">{labels[1]}</button>"""
    return markup, " ".join([title, *paragraphs, order, aside, *labels]), rng


def rendered(material, kind, number, screenshot):
    """An image and its text. `screenshot` turns HTML into a base64 PNG."""
    markup, text, rng = _page(material, kind, number)
    image = Image.open(io.BytesIO(base64.b64decode(screenshot(markup)))).convert("RGB")
    if kind == "skewed":
        angle = rng.uniform(2, 9) * rng.choice((-1, 1))
        image = image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    if kind == "noisy":
        noise = np.random.default_rng(rng.randrange(2**32))
        pixels = np.asarray(image) + noise.normal(0, rng.uniform(10, 30), (image.height, image.width, 1))
        specks = noise.random(pixels.shape[:2]) < (0.01 if number % 2 else 0)
        pixels[specks] = noise.choice((0, 255), (specks.sum(), 1))
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return image, text


def errors(truth, read):
    """The edit distance in characters. Any run of white space counts as one space."""
    found = np.array([*map(ord, " ".join(read.split()))], int)
    steps = row = np.arange(len(found) + 1)
    for count, letter in enumerate(truth, 1):
        row = np.concatenate([[count], np.minimum(row[1:] + 1, row[:-1] + (found != ord(letter)))])
        row = np.minimum.accumulate(row - steps) + steps
    return int(row[-1])
