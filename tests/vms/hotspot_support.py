"""The JDKs that the tests use."""

import os
import shutil
from pathlib import Path

from support import missing, program_in_cache, run

PROGRAMS = Path(__file__).resolve().parent / "hotspot"
VERSIONS = ["system", "25"]


class Jdk:
    """`env` puts it first on the PATH, and `classes` gets what it compiles."""

    def __init__(self, version, classes):
        java = shutil.which("java") if version == "system" else program_in_cache(
            f"openjdk-{version}", "java")
        self.bin = Path(java or missing(f"OpenJDK ({version})")).resolve().parent
        self.env = {"PATH": f"{self.bin}:{os.environ['PATH']}", "JAVA_HOME": self.bin.parent}
        self.classes = classes

    def compile(self, *sources):
        run([self.bin / "javac", "-encoding", "UTF-8", "-d", self.classes, *sources])
