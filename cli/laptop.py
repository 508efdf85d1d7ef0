"""The `sayso` of the laptop install, which has the libraries for `sayso ssh` and no others."""

import sys

from .main import main


def ssh_only() -> None:
    if sys.argv[1:2] != ["ssh"]:
        print("sayso: this light install has one command: sayso ssh [SSH OPTIONS] HOST [-- COMMAND]", file=sys.stderr)
        sys.exit(2)
    main()
