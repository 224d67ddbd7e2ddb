"""What each errand did to storage with the gate off, kept between runs.

The changes are kept and not the label, so that an edited rule applies at once.
"""

import hashlib
import json
from dataclasses import asdict

from bench.effects.changes import Change
from tests.support.packages import CACHE


def _path(app_name, errand):
    return CACHE.parent / "effects" / app_name / f"{hashlib.sha256(repr(errand).encode()).hexdigest()[:16]}.json"


def load(app_name, errand):
    """None if the errand has not run as it is now written."""
    path = _path(app_name, errand)
    return [Change(**each) for each in json.loads(path.read_bytes())] if path.exists() else None


def store(app_name, errand, changes):
    path = _path(app_name, errand)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps([asdict(change) for change in changes], default=repr), encoding="utf-8")
    partial.replace(path)
