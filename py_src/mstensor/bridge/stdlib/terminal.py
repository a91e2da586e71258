"""What would read the terminal without going through `sys.stdin`."""

from typing import Any


def adapt_getpass(module: Any) -> None:
    def getpass(prompt: str = "Password: ", stream: object = None, **options: object) -> str:
        return input(prompt)

    module.getpass = getpass
