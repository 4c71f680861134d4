"""Joins the many content streams of one page."""

import sys

from pypdf.generic import ArrayObject, ContentStream, DecodedStreamObject

stream = DecodedStreamObject()
stream.set_data(b"0 0 m 10 10 l S\n" * 20)
print(len(ContentStream(ArrayObject([stream] * int(sys.argv[1])), None).get_data()))
