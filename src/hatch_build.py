"""Chooses how the commands are installed.

The scripts in bin/ start sooner than the wrappers that pip writes for entry points, most of which import `re`.
But pip puts the interpreter's path on a script's first line unquoted, so where that cannot work, wrappers are used.
"""

import os
import sys

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

LONGEST_FIRST_LINE = 127
SCRIPTS_CAN_START = " " not in sys.executable and len(b"#!\n" + os.fsencode(sys.executable)) <= LONGEST_FIRST_LINE


class EntryPoints(MetadataHookInterface):
    def update(self, metadata):
        programs = [] if SCRIPTS_CAN_START else sorted(os.listdir(os.path.join(self.root, "bin")))
        metadata["scripts"] = {program: "fzf_ai.cli:main" for program in programs if program.startswith("fzf-ai")}


class Scripts(BuildHookInterface):
    def initialize(self, version, build_data):
        if SCRIPTS_CAN_START:
            build_data["shared_scripts"]["bin"] = "/"
