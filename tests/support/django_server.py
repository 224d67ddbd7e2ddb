"""Both ends of running a Django project in a process of its own."""

import subprocess
from contextlib import contextmanager


@contextmanager
def started(command, **options):
    """The URL of the server that `command` runs."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/"
        finally:
            server.kill()


def serve_forever():
    """Serve the configured project on a free port, and print that port."""
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application

    WSGIRequestHandler.disable_nagle_algorithm = True
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    print(server.server_port, flush=True)
    server.serve_forever()
