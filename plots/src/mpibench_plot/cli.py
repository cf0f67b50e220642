"""The command line."""

import argparse
import difflib
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from . import __version__
from .errors import InputError
from .output import OutputError
from .text import printable

_PROGRAM = "mpibench-plot"
_FORMATS = ("png", "svg", "pdf")
_COMMANDS = {
    "figures": "Draw each benchmark (the default command)",
    "report": "Write one HTML file with the answers, figures and tables",
    "compare": "Draw the change of each point between a baseline and a candidate",
    "race": "Draw the change of each point of a race, for each side",
    "tune": "Draw what `mpibench tune` tried, and what its settings do",
    "history": "Draw times over launches, with their steps",
    "links": "Draw heat maps of the links between hosts",
    "systems": "Draw systems and libraries side by side, for every method",
    "scaling": "Draw time against ranks, for every size",
    "score": "Draw the scores of systems, and each test of the specification against nodes",
}
_EXAMPLES = """examples:
  mpibench-plot results/ -o figures
  mpibench-plot results/a.csv --benchmark fields --format pdf
  mpibench-plot report results/ -o report.html
  mpibench-plot compare results/main results/branch"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _formats(text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in text.split(",")))
    for name in names:
        if name not in _FORMATS:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(_FORMATS)}")
    return names


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise argparse.ArgumentTypeError(
            f"'{text[:80]}' is no regular expression: {error}"
        ) from None


def _declare_inputs(command: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    if command == "compare":
        add("baseline", type=Path, metavar="BASELINE", help="a result file, or a folder of them")
        add("candidate", type=Path, metavar="CANDIDATE", help="the same, after the change")
    elif command in ("race", "tune"):
        add("folder", type=Path, metavar="FOLDER", help=f"the results of `mpibench {command}`")
    else:
        add("results", type=Path, nargs="+", metavar="RESULTS", help="result files or folders")
    if command == "report":
        add(
            "--baseline",
            type=Path,
            action="append",
            metavar="PATH",
            help="compare the results with this file or folder; may be repeated",
        )
        add(
            "--allow-lost",
            action="store_true",
            help="accept points that had a time and are now skipped or missing",
        )
        add(
            "--profile",
            type=Path,
            metavar="FILE",
            help="show what a change would save this recorded program",
        )
    if command in ("report", "score"):
        add(
            "--spec",
            type=Path,
            required=command == "score",
            metavar="FILE",
            help="score the systems against this specification",
        )
    if command not in ("score", "tune"):
        add("--benchmark", type=_pattern, metavar="REGEX", help="only the matching benchmarks")
    if command in ("report", "compare", "history", "race"):
        add(
            "--threshold",
            metavar="SHARE",
            help="the least change that counts (default: the driver's)",
        )
    if command == "history":
        add("--all", action="store_true", help="also the middle sizes that have no step")
    if command in ("figures", "report"):
        add(
            "--skip-other-files",
            action="store_true",
            help="pass over named files that hold no results, as in folders",
        )
    add("--driver", metavar="PROGRAM", help="mpibench (default: $MPIBENCH, else from PATH)")


def _declare_outputs(command: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kind, default = ("FILE", "report.html") if command == "report" else ("FOLDER", "figures")
    add("-o", "--output", type=Path, default=default, metavar=kind, help=f"(default: {default})")
    if command == "report":
        add("--title", metavar="TEXT", help="the heading (default: the scenarios' names)")
        add("--force", action="store_true", help="replace that file even if it is no report")
    else:
        add(
            "--format",
            type=_formats,
            default="png,svg",
            metavar="LIST",
            help=f"any of {','.join(_FORMATS)} (default: png,svg)",
        )


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog=_PROGRAM,
        description="Figures and an HTML report from mpibench's result files",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"{_PROGRAM} {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        _declare_inputs(name, command)
        _declare_outputs(name, command)
    return parser


def _with_command(words: list[str]) -> list[str]:
    if not words or words[0] in (*_COMMANDS, "-h", "--help", "--version"):
        return words
    alike = difflib.get_close_matches(words[0], _COMMANDS, n=1, cutoff=0.75)
    if alike and not Path(words[0]).exists():
        raise InputError(f"'{words[0]}' is no file and no command; did you mean '{alike[0]}'?")
    return ["figures", *words]


def _say(kind: str, message: object) -> None:
    print(f"{_PROGRAM}: {kind}: {printable(str(message))}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        words = list(sys.argv[1:] if arguments is None else arguments)
        options = _parser().parse_args(_with_command(words))
        from . import commands  # --help need not wait for matplotlib

        for path in getattr(commands, options.command)(options, lambda w: _say("warning", w)):
            print(printable(str(path)), flush=True)
    except InputError as error:
        _say("error", error)
        return 2
    except OutputError as error:
        _say("error", error)
        return 4
    except KeyboardInterrupt:
        return 4
    except BrokenPipeError:
        sys.stdout = None  # or Python fails to flush it again on its way out
        return 4
    return 0
