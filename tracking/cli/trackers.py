"""List the trackers, or one tracker's parameters."""

import argparse
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracking.trackers.parameters import Declaration, Parameters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a tracker, or `scene` for a scene's settings")
    parser.add_argument("--markdown", action="store_true", help="print the manual's page of all of them")


def run(arguments: argparse.Namespace) -> None:
    from tracking.trackers.registry import entries

    if arguments.markdown:
        print(manual(), end="")
    elif arguments.name:
        presets = _presets(arguments.name)
        for declaration in presets["tuned"].declarations().values():
            defaults = ", ".join(
                f"{name} {_text(getattr(values, declaration.name))}" for name, values in presets.items()
            )
            print(f"{declaration.name}: {_range(declaration)} ({defaults})")
            print(textwrap.fill(declaration.help, 100, initial_indent="    ", subsequent_indent="    "))
    else:
        for entry in entries().values():
            print(f"{entry.name:<18}{entry.summary}")


def manual() -> str:
    """The text of docs/parameters.md."""
    from tracking.trackers.builtin import BUILT_IN

    lines = [
        "# Trackers and parameters",
        "",
        "Generated from the declarations in the code by `tracklens trackers --markdown > docs/parameters.md`.",
        "A parameter marked *fixed* shapes the stored model, so a fork cannot change it after frame 0.",
        "",
        "## Trackers",
        "",
        *_table(
            ["Name", "What it is", "Same as"],
            [
                [
                    f"`{e.name}`",
                    e.summary,
                    " ".join([e.variant_of, *(f"`{k}={_text(v)}`" for k, v in e.overrides.items())]),
                ]
                for e in BUILT_IN
            ],
        ),
    ]
    sections = {e.name: e.title for e in BUILT_IN if not e.variant_of and e.parameters_type.declarations()}
    for name, title in {**sections, "scene": "Scene settings"}.items():
        presets = _presets(name)
        rows = [
            [
                f"`{d.name}`" + (" *fixed*" if d.fixed else ""),
                d.symbol and f"${d.symbol}$",
                *(_text(getattr(values, d.name)) for values in presets.values()),
                _range(d),
                d.help + (f" With `{d.part}`." if d.part else ""),
            ]
            for d in presets["tuned"].declarations().values()
        ]
        defaults = [f"`{preset}`" for preset in presets] if len(presets) > 1 else ["Default"]
        lines += ["", f"## {title}", "", *_table(["Name", "Symbol", *defaults, "Values", "Meaning"], rows)]
    return "\n".join([*lines, ""])


def _presets(name: str) -> "dict[str, Parameters]":
    from tracking.sequences.scenes import Scene
    from tracking.trackers.registry import lookup

    if name == "scene":
        return {"tuned": Scene()}
    entry = lookup(name)
    return {preset: entry.parameters(preset) for preset in entry.parameters_type.presets}


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{value:g}" if isinstance(value, float) else str(value)


def _range(declaration: "Declaration") -> str:
    if isinstance(declaration.default, bool):
        return "true, false"
    return ", ".join(declaration.choices) or f"{declaration.low:g} to {declaration.high:g} {declaration.unit}".strip()


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    for cells in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
