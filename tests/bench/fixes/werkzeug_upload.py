"""Parses an upload that starts with a line end, and has no other."""

import io
import sys

from werkzeug.formparser import MultiPartParser

head = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="f.bin"\r\n\r\n\r'
body = head + b"0123456789" * 100 * int(sys.argv[1]) + b"\r\n--edge--\r\n"
_, files = MultiPartParser().parse(io.BytesIO(body), b"edge", len(body))
print(len(files["f"].read()))
