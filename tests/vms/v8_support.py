"""Runs Node under jitview, and keeps what V8 logged for a second reading."""

import re
from pathlib import Path

from support import jitview, missing, program_in_cache

PROGRAMS = Path(__file__).resolve().parent / "v8"
TYPESCRIPT = Path("/usr/share/nodejs/typescript/lib")
VERSIONS = ["20", "26"]
ALL_VERSIONS = ["20", "22", "24", "26"]


def find_node(version):
    return program_in_cache(f"nodejs-{version}", "node") or missing(f"Node ({version})")


def typescript_check():
    """The arguments with which the TypeScript compiler checks a real file."""
    if not (TYPESCRIPT / "tsc.js").exists():
        missing("node-typescript")
    return [TYPESCRIPT / "tsc.js", "--noEmit", "--lib", "es5", "--typeRoots", "none",
            TYPESCRIPT / "protocol.d.ts"]


class Profiled:
    """One run of `node ARGUMENTS` in `folder`, with copies of its log and V8's own traces."""

    def __init__(self, folder, node, *arguments, how="--profile"):
        script = 'node "$@"; cd "$(dirname "$(command -v node)")"; cp logs/* code-traces "$OLDPWD"'
        self.trace = folder / "trace.mp"
        self.result = jitview(how, "--vm", "v8", "--", "sh", "-c", script, "-", *arguments,
                              cwd=folder, env={"PATH": f"{Path(node).parent}:/usr/bin:/bin"})
        [self.log_path] = folder.glob("*v8.log")
        self.text = self.log_path.read_text(errors="replace")
        self.log = re.sub("\x1e.*\n", "", self.text)
        self.said = self.result.stdout + (folder / "code-traces").read_text(errors="replace")

    def records(self, kind):
        """The companion's, as numbers."""
        return [[int(field, 16) for field in record.split(",")]
                for record in re.findall(f"\x1e{kind},(.*)", self.text)]

    def lines(self, kind):
        return [line.split(",") for line in re.findall(f"(?m)^{kind},(.*)", self.log)]


def profile(folder, node, *arguments, options=()):
    """Profiles `node ARGUMENTS`, and returns what it printed and the trace."""
    said = jitview("--profile", *options, "--", node, *arguments, cwd=folder).stdout
    return said, folder / "trace.mp"
