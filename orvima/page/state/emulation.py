"""The device and the surroundings that a session's tabs pretend to have, and the CDP commands for that."""

import re
from collections.abc import Iterator
from typing import Literal

import attrs

from orvima.cdp.connection import Json

ColorScheme = Literal["light", "dark"]
_PHONE = (390, 844)


@attrs.frozen
class Emulation:
    width: int | None = None
    height: int | None = None
    mobile: bool = False
    color_scheme: ColorScheme | None = None
    locale: str | None = None
    timezone: str | None = None
    # `latitude`, `longitude` and `accuracy`.
    geolocation: Json | None = None
    offline: bool = False
    # The browser's own, from which a phone's is made.
    user_agent: str = attrs.field(default="", eq=False)

    def facts(self) -> Json:
        return attrs.asdict(self, filter=lambda field, value: field.eq and bool(value))

    def commands(self, before: "Emulation", top: bool) -> Iterator[tuple[str, Json]]:
        """What turns `before` into this. `top` is false for a frame that runs in another process."""
        if top and (self.width, self.height, self.mobile) != (before.width, before.height, before.mobile):
            yield self._window()
        if self.mobile != before.mobile:
            yield "Emulation.setTouchEmulationEnabled", {"enabled": self.mobile, "maxTouchPoints": 5}
        if (self.mobile, self.locale) != (before.mobile, before.locale):
            yield "Emulation.setUserAgentOverride", self._identity()
        if self.color_scheme != before.color_scheme:
            feature = {"name": "prefers-color-scheme", "value": self.color_scheme or ""}
            yield "Emulation.setEmulatedMedia", {"features": [feature]}
        if self.locale != before.locale:
            yield "Emulation.setLocaleOverride", {"locale": self.locale or ""}
        if self.timezone != before.timezone:
            if before.timezone:  # In place of another, the browser takes an unknown timezone without a word.
                yield "Emulation.setTimezoneOverride", {"timezoneId": ""}
            yield "Emulation.setTimezoneOverride", {"timezoneId": self.timezone or ""}
        if top and self.geolocation != before.geolocation:
            yield f"Emulation.{'set' if self.geolocation else 'clear'}GeolocationOverride", self.geolocation or {}
        if self.offline != before.offline:
            unthrottled = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
            yield "Network.emulateNetworkConditions", {"offline": self.offline, **unthrottled}

    def _window(self) -> tuple[str, Json]:
        if not (self.width or self.height or self.mobile):
            return "Emulation.clearDeviceMetricsOverride", {}
        width, height = _PHONE if self.mobile else (0, 0)  # 0 keeps the real one.
        size = {"width": self.width or width, "height": self.height or height}
        return "Emulation.setDeviceMetricsOverride", {**size, "mobile": self.mobile, "deviceScaleFactor": 0}

    def _identity(self) -> Json:
        identity: Json = {"userAgent": "", "acceptLanguage": self.locale or ""}
        if self.mobile:
            on_android = re.sub(r"\(.*?\)", "(Linux; Android 10; K)", self.user_agent, count=1)
            hints = {"platform": "Android", "platformVersion": "10", "architecture": "", "model": "K", "mobile": True}
            identity |= {"userAgent": on_android.replace(" Safari/", " Mobile Safari/"), "userAgentMetadata": hints}
        return identity
