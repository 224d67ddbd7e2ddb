"""Data channels, WebSocketStream and WebTransport reach the gate as a WebSocket does."""

import pytest

from tests.conftest import headless
from tests.support.human import Queue
from tests.support.site import LOOPBACK_ARGS
from tests.support.sockets import CLOSED, socket_server
from tests.support.users_browser import eventually
from tests.support.web_transport import web_transport_server

DELETE = '{"action":"delete","id":7}'


def open_ready(web, set_up, **buttons):
    handlers = "".join(f"{name}.onclick = async () => {{ {click} }};" for name, click in buttons.items())
    web.open(f"""<p id=out></p>{"".join(f"<button id={name}>Refresh</button>" for name in buttons)}
      <script type=module>const bytes = (text) => new TextEncoder().encode(text);
      {set_up}; {handlers} out.textContent = 'Ready'</script>""")
    assert web.wait_for(text="Ready")["ok"]


@pytest.fixture
def sockets(portal):
    with socket_server(portal) as server:
        yield server


@pytest.mark.parametrize(
    "click",
    [
        f"writable.getWriter().write(`{DELETE}`); socket.close()",
        f"new ReadableStream({{start(c) {{ c.enqueue(`{DELETE}`); c.close() }}}}).pipeTo(writable)",
    ],
    ids=["written", "piped"],
)
def test_a_socket_stream_s_message_and_its_closing_wait_for_the_answer(gated, sockets, click):
    open_ready(
        gated, f"const socket = new WebSocketStream('{sockets.url}'), {{writable}} = await socket.opened", a=click
    )
    assert gated.click(selector="#a")["code"] == "held" and not sockets.received
    assert Queue(gated).answer().action.what.startswith("send a message to /live")
    sockets.wait_for(CLOSED)
    assert sockets.received == [DELETE, CLOSED]


def test_a_socket_stream_goes_on_after_a_denied_message(gated, sockets):
    set_up = f"const writer = (await new WebSocketStream('{sockets.url}').opened).writable.getWriter()"
    open_ready(gated, set_up, a=f"await writer.write(`{DELETE}`); await writer.write('ping'); writer.close()")
    gated.answering(approve=False)
    assert gated.click(selector="#a")["code"] == "denied"
    sockets.wait_for(CLOSED)
    assert sockets.received == ["ping", CLOSED]


@pytest.fixture
def gated_with_udp(new_driver, tmp_path):
    """A browser that speaks QUIC, and announces no address to the local network."""
    flags = LOOPBACK_ARGS.replace("--disable-quic", "--disable-features=WebRtcHideLocalIpsWithMdns")
    return new_driver(headless(tmp_path, ORVIMA_APPROVAL_WAIT="0", ORVIMA_BROWSER_ARGS=flags))


WRITABLES = (
    "transport.datagrams.writable",
    "await transport.createUnidirectionalStream()",
    "(await transport.createBidirectionalStream()).writable",
)


def test_what_goes_over_web_transport_is_judged(gated_with_udp):
    web = gated_with_udp
    for writable in WRITABLES:
        with web_transport_server() as server:
            set_up = (
                f"const transport = {server.connection}; await transport.ready; const writer = ({writable}).getWriter()"
            )
            open_ready(web, set_up, a="writer.write(bytes('hello'))", b=f"writer.write(bytes(`{DELETE}`))")
            assert web.click(selector="#a")["ok"] and eventually(lambda: server.received) == [b"hello"]
            assert web.click(selector="#b")["code"] == "held" and server.received == [b"hello"]
            Queue(web).answer()
            eventually(lambda: server.received == [b"hello", DELETE.encode()])


# Two peers in one page. Each is told only that the other is on loopback.
PEERS = """const [near, far] = [new RTCPeerConnection(), new RTCPeerConnection()], got = [];
  const channel = near.createDataChannel('notes');
  const connected = new Promise((go) => (channel.onopen = go));
  far.ondatachannel = (event) => (event.channel.onmessage = ({data}) => arrived(data));
  let arrived = (data) => (out.textContent = `Got ${got.push(data)}: ${data}`);
  const gathered = async (peer) => {
    await peer.setLocalDescription();
    while (peer.iceGatheringState != 'complete') await new Promise((go) => (peer.onicegatheringstatechange = go));
    const {type, sdp} = peer.localDescription;
    return {type, sdp: sdp.replace(/^(a=candidate:(?:\\S+ ){4})\\S+/gm, '$1127.0.0.1')};
  };
  await far.setRemoteDescription(await gathered(near));
  await near.setRemoteDescription(await gathered(far));
  await connected"""


def test_a_data_channel_s_message_is_held(gated_with_udp):
    open_ready(web := gated_with_udp, PEERS, a=f"channel.send(`{DELETE}`)")
    assert web.click(selector="#a")["code"] == "held" and "Got" not in web.snapshot()["page"]
    Queue(web).answer()
    assert web.wait_for(text="Got 1")["ok"]


@pytest.mark.slow
def test_what_a_page_keeps_sending_by_itself_is_not_put_down_to_a_click(gated_with_udp, sockets):
    ticking = f"""{PEERS}; const writer = (await new WebSocketStream('{sockets.url}').opened).writable.getWriter();
      let ticks = 0; arrived = () => {{}};
      setInterval(() => {{
        const state = JSON.stringify({{action: 'update', ['level' + (ticks && ticks++)]: 1}});
        channel.send(state); writer.write(state);
        if (ticks > 20) writer.write('ping');
      }}, 50)"""
    open_ready(web := gated_with_udp, ticking + "; a.innerHTML = '<svg width=20 height=20></svg>'", a="ticks = 1")
    assert web.click(selector="#a")["ok"]
    sockets.wait_for("ping")
    assert not Queue(web).waiting


@pytest.mark.slow
def test_a_paced_transfer_that_is_larger_than_a_data_channel_s_buffer_arrives_whole(gated_with_udp):
    transfer = """let total = 0; arrived = (data) => (total += data.byteLength) == 2e7 && (out.textContent = 'Whole');
      for (let sent = 0; sent < 100; sent++) {
        if (channel.bufferedAmount > 1e6) await new Promise((go) => (channel.onbufferedamountlow = go));
        channel.send(new Uint8Array(2e5));
      }"""
    open_ready(web := gated_with_udp, PEERS, a=transfer)
    assert web.click(selector="#a")["ok"] and web.wait_for(text="Whole", timeout_ms=60_000)["ok"]
