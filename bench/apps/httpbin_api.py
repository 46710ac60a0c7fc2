"""httpbin, printing its origin and then the path of each request."""

from flask import Response, json, request
from httpbin import app
from loopback import serve


@app.before_request
def print_path() -> None:
    print(request.path, flush=True)


@app.after_request
def point_spec_at_this_server(response: Response) -> Response:
    if request.path == "/spec.json":
        response.set_data(json.dumps({**response.json, "host": request.host, "schemes": ["http"]}))
    return response


serve(app)
