"""The real llama.cpp and Ollama, from conda-forge, serving SmolLM2-135M-Instruct on loopback with a 4k context."""

import os
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.packages import conda_packages, written_by
from tests.support.site import free_port

CONTEXT = 4096
HERE = Path(__file__).parent


def _weights():
    return written_by(HERE / "gguf_file.py", ("gguf==0.19.0", "huggingface_hub"))


@contextmanager
def _running(command, ready, log, env=None):
    """Run a server until the block ends. It is ready once it has printed `ready`."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env, errors="replace"
    ) as server:
        try:
            for line in server.stdout:
                log.append(line)
                if ready in line:
                    break
            else:
                raise RuntimeError(f"{command[0]} did not start:\n{''.join(log[-30:])}")
            threading.Thread(target=log.extend, args=(server.stdout,), daemon=True).start()
            yield
        finally:
            server.terminate()


@contextmanager
def running_llama_cpp(log):
    """Its base URL. The server's output is added to the list `log`."""
    program, port = conda_packages(("llama.cpp=9222=cpu*",)) / "llama-server", free_port()
    command = [program, "-m", _weights(), "-c", str(CONTEXT), "-np", "1", "-t", "1", "--port", str(port)]
    flags = ["--temp", "0", "-n", "60", "--jinja", "--chat-template-file", HERE / "tool_template.jinja"]
    with _running([*command, *flags], "server is listening", log):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def running_ollama(folder, log):
    """Its base URL, with the model `smol` not yet loaded. Ollama keeps its files in `folder`."""
    program, host = conda_packages(("ollama=0.24.0=cpu*",)) / "ollama", f"127.0.0.1:{free_port()}"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    template = (HERE / "tool_template.gotmpl").read_text()
    parameters = "".join(f"PARAMETER {each}\n" for each in ("temperature 0", "num_predict 60", "num_thread 1"))
    (folder / "Modelfile").write_text(f'FROM {_weights()}\nTEMPLATE """{template}"""\n{parameters}')
    with _running([program, "serve"], "Listening on", log, env):
        subprocess.run(
            [program, "create", "smol", "-f", folder / "Modelfile"], env=env, check=True, capture_output=True
        )
        yield f"http://{host}/v1"
