"""The form of hub.log's lines. An error's message may quote a page, so secrets are masked."""

import logging

from orvima.known_secrets import KnownSecrets, Place, Reader
from orvima.redact import mask_cards, mask_url_credentials


class MaskingFormatter(logging.Formatter):
    def __init__(self, secrets: KnownSecrets) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        line = self._secrets.mask(super().format(record), Reader.JOURNAL, at_least=Place.EXPOSED)
        return mask_cards(mask_url_credentials(line))
