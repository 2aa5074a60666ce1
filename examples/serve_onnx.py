"""Serve an exported model over HTTP. It needs onnxruntime and NumPy, and neither datc nor torch.

    datc export labels-model.datc
    python serve_onnx.py labels-model.onnx 8000
    curl -d '[[[0.1, 0.4, null, 0.2]]]' http://127.0.0.1:8000

A request is JSON of the shape (series, channels, steps), with null for a gap.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnxruntime

MAX_BYTES = 2**24
AT_ONCE = 64  # series, which bounds the memory that a request takes

session = onnxruntime.InferenceSession(sys.argv[1])
names = json.loads(session.get_modelmeta().custom_metadata_map["names"])
[wanted] = session.get_inputs()
dtype = np.float32 if wanted.type == "tensor(float)" else np.float64


def label_series(series):
    X = np.array(series, dtype)
    if X.ndim != 3 or X.shape[1] != wanted.shape[1] or not X.size:
        raise ValueError(f"Send the shape (series, {wanted.shape[1]}, steps), not {X.shape}.")
    for start in range(0, len(X), AT_ONCE):
        results = session.run(["label", "unfamiliar"], {"X": X[start : start + AT_ONCE]})
        for label, unfamiliar in zip(*(one.tolist() for one in results), strict=True):
            name = names[label] if label >= 0 else None
            yield {"label": label, "name": name, "unfamiliar": unfamiliar}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            if not 0 < (size := int(self.headers["Content-Length"] or 0)) <= MAX_BYTES:
                raise ValueError(f"Send from 1 to {MAX_BYTES:,} bytes.")
            status, reply = 200, list(label_series(json.loads(self.rfile.read(size))))
        except (ValueError, TypeError) as error:
            status, reply = 400, {"error": str(error)}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2]) if sys.argv[2:] else 8000), Handler)
print(f"Serving on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
