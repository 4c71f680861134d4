# Reject a host name whose label has N Arabic-Indic digits.
import sys

import idna

N = int(sys.argv[1])
for _ in range(4):
    try:
        idna.encode("\u0628" + "\u0660" * N)
    except idna.IDNAError:
        print("refused")
