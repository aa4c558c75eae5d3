"""The `tracklens` command.

Each subcommand is a module here, named in `COMMANDS`, with a docstring, `add_arguments(parser)` and `run(arguments)`.
It imports the library only inside `run`, so that `--help` is instant.
"""

import argparse
import importlib
import io
import os
import sys
from typing import Any, NoReturn

from tracking.cli import app
from tracking.errors import InputError

COMMANDS = ("track", "benchmark", "sweep", "paper", "lessons", "trackers", "cache")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{message}. See `{self.prog} --help`.\n")

    def _parse_optional(self, text: str) -> Any:
        """A box may start left of the frame, so "-3,10,40,40" is a value."""
        return None if text[:1] == "-" and text[1:2].isdigit() else super()._parse_optional(text)


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"tracklens {version('tracklens')}")
        parser.exit()


def parser() -> Parser:
    top = Parser(prog="tracklens", description="See why a tracker works or fails. Without a command, opens the app.")
    top.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    app.add_arguments(top)
    top.set_defaults(run=app.run)
    commands = top.add_subparsers(title="commands", metavar="[COMMAND]")
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    for each in (top, *commands.choices.values()):
        each.add_argument(
            "--plugin",
            action="append",
            default=argparse.SUPPRESS,
            metavar="FILE.py",
            help="a file that registers a tracker of your own",
        )
    return top


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its code page may lack the papers' symbols, or a clip's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parser().parse_args(argv)
    if plugins := [os.path.abspath(path) for path in getattr(arguments, "plugin", [])]:  # noqa: PTH100
        os.environ["TRACKLENS_TRACKERS"] = os.pathsep.join([os.environ.get("TRACKLENS_TRACKERS", ""), *plugins])
    try:
        if plugins:
            importlib.import_module("tracking.trackers.registry").entries()  # Reports a file that does not load.
        arguments.run(arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"{error.strerror or error}: {error.filename or 'nothing was saved'}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
