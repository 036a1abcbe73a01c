"""The `dpack` program. A hook runs at each of an agent's steps, and Click would take as long as all its work."""

import gc
import os
import sys

# Imports and plans make many objects and few cycles. By default, looking for those takes a fifth of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.platform == "win32":
        # Or a git.exe in a cloned repository would be run in place of git.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    match sys.argv[1:]:
        case ["hook", host, *event] if not any(word.startswith("-") for word in sys.argv[1:]):
            from decisionpack.hosts.hooks import handle

            handle(host, *event[:1])
        case _:
            from decisionpack import cli

            cli.main()


if __name__ == "__main__":
    main()
