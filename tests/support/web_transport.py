"""A loopback WebTransport server that records what really reached it."""

import asyncio
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

import trustme
from aioquic.asyncio import QuicConnectionProtocol
from aioquic.asyncio.server import QuicServer
from aioquic.h3 import events
from aioquic.h3.connection import H3_ALPN, H3Connection
from aioquic.quic.configuration import QuicConfiguration
from anyio.from_thread import start_blocking_portal
from cryptography.hazmat.primitives.hashes import SHA256


class Served(NamedTuple):
    # The JavaScript that connects to it.
    connection: str
    received: list[bytes]


class Recorder(QuicConnectionProtocol):
    def __init__(self, received, *args, **options):
        super().__init__(*args, **options)
        self._received = received
        self._http = H3Connection(self._quic, enable_webtransport=True)

    def quic_event_received(self, event):
        for each in self._http.handle_event(event):
            if isinstance(each, events.HeadersReceived):
                self._http.send_headers(each.stream_id, [(b":status", b"200")])
            elif isinstance(each, events.DatagramReceived | events.WebTransportStreamDataReceived) and each.data:
                self._received.append(each.data)


@contextmanager
def web_transport_server():
    # A browser takes a certificate by its hash only if it lasts for under two weeks.
    now, day = datetime.now(UTC), timedelta(days=1)
    issued = trustme.CA().issue_cert("127.0.0.1", not_before=now - day, not_after=now + day)
    settings = QuicConfiguration(is_client=False, alpn_protocols=H3_ALPN, max_datagram_frame_size=65536)
    with issued.cert_chain_pems[0].tempfile() as certificate, issued.private_key_pem.tempfile() as key:
        settings.load_cert_chain(certificate, key)
    received = []

    async def listen():
        server = partial(QuicServer, configuration=settings, create_protocol=partial(Recorder, received))
        return await asyncio.get_running_loop().create_datagram_endpoint(server, local_addr=("127.0.0.1", 0))

    with start_blocking_portal("asyncio") as portal:
        socket, server = portal.call(listen)
        url = f"https://127.0.0.1:{socket.get_extra_info('sockname')[1]}/live"
        digest = f"{{algorithm: 'sha-256', value: new Uint8Array({list(settings.certificate.fingerprint(SHA256()))})}}"
        try:
            yield Served(f"new WebTransport('{url}', {{serverCertificateHashes: [{digest}]}})", received)
        finally:
            portal.call(server.close)
