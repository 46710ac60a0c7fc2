"""Serves a WSGI application on a free loopback port."""

import logging

from werkzeug.serving import make_server


def serve(application) -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, application, threaded=True)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
