"""Every measurement behind the README's figures, with the rivals that they name, within an hour.

    pip install --group rivals --group bertopic
    python -m benchmarks.readme --data FOLDER

Each command runs in a process of its own, one after the other. Leave the machine idle.
"""

import subprocess
import sys
from time import perf_counter

from benchmarks.harness import command_line, table

# Whatever the cap, tomotopy completes its 500 sweeps.
COMMANDS = {
    "events": "events --parts events recurrence",
    "stories": "stories --parts named shuffled",
    "small": "small --parts words embeddings",
    "abstracts": "table1 acl --parts table --models --rivals tomotopy topica --cap 200",
    "speeches": "table1 ungd --parts table --models --rivals tomotopy --cap 1",
    "fastest": "fastest --dated acl --labelled newsgroups",
    "lda": "lda --parts throughput",
}


def main() -> None:
    options = command_line(__doc__, COMMANDS).parse_args()
    shared = ["--data", str(options.data)] * bool(options.data) + ["--quick"] * options.quick
    minutes = {}
    for part in options.parts:
        (name, *arguments), began = COMMANDS[part].split(), perf_counter()
        command = [sys.executable, "-m", f"benchmarks.{name}", *arguments, *shared]
        if status := subprocess.run(command).returncode:
            raise SystemExit(status)
        minutes[part] = (perf_counter() - began) / 60
    minutes["all"] = sum(minutes.values())
    table("Minutes", [minutes])


if __name__ == "__main__":
    main()
