"""A stand-in for Edge TTS: its websocket protocol, answering with a tone in its format."""

import io

import av
import numpy as np
from trio_websocket import ConnectionClosed

HERTZ, SECONDS, RATE = 400, 1.0, 24_000


def tone():
    samples = (0.5 * np.sin(2 * np.pi * HERTZ * np.arange(int(SECONDS * RATE)) / RATE)).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "fltp", "mono")
    frame.sample_rate = RATE
    with av.open(data := io.BytesIO(), "w", "mp3") as container:
        stream = container.add_stream("mp3", RATE, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return data.getvalue()


class Edge:
    def __init__(self):
        self.ssml = []
        self.audio = tone()

    async def serve(self, request):
        socket = await request.accept()
        try:
            await socket.get_message()  # The format wanted.
            self.ssml.append((await socket.get_message()).partition("\r\n\r\n")[2])
            await socket.send_message("Path:turn.start\r\n\r\n{}")
            header = b"X-RequestId:1\r\nContent-Type:audio/mpeg\r\nPath:audio\r\n"
            for at in range(0, len(self.audio), 720):
                await socket.send_message(len(header).to_bytes(2, "big") + header + self.audio[at : at + 720])
            await socket.send_message("Path:turn.end\r\n\r\n{}")
            await socket.get_message()
        except ConnectionClosed:
            pass
