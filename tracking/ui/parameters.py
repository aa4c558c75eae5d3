"""Widgets made from parameter declarations."""

import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any, TypeVar

import streamlit as st

from tracking.runs.recipe import shown
from tracking.trackers.parameters import Declaration, Parameters, Value
from tracking.ui.notices import plain
from tracking.ui.state import mirror

P = TypeVar("P", bound=Parameters)

FIRST_SCREEN = 6
WIDEST_SLIDER = 500
"""A range of more whole numbers than this, or of this ratio between its ends, is easier to type than to drag."""


def changes_from(base: Parameters, edited: Parameters) -> dict[str, Value]:
    before = base.values()
    return {name: value for name, value in edited.values().items() if value != before[name]}


def parameter_widgets(
    values: P, *, key: str, only: Iterable[str] | None = None, mid_run: bool = False, columns: int = 1
) -> P:
    """Widgets that start from `values`, and the values as edited. `mid_run` leaves out the fixed parameters."""
    edits: dict[str, Value] = st.session_state.setdefault(f"{key}-edits", {})
    declarations = values.declarations()
    in_use = values.changed(**{name: edits[name] for name in edits.keys() & declarations.keys()}).in_use()
    chosen = [declarations[name] for name in (in_use if only is None else only)]

    def widget(declaration: Declaration) -> None:
        name, base = declaration.name, getattr(values, declaration.name)
        own_key = mirror(f"{key}-{name}", edits.get(name, base))
        parameter_widget(declaration, own_key, base, on_change=lambda: edits.update({name: st.session_state[own_key]}))

    chosen = [each for each in chosen if not (mid_run and each.fixed)]
    show_form(chosen, widget, key=key, columns=columns, fold=only is None)
    return values.changed(**{each.name: edits[each.name] for each in chosen if each.name in edits})


def show_form(
    declarations: list[Declaration],
    widget: Callable[[Declaration], object],
    *,
    key: str,
    columns: int = 1,
    fold: bool = True,
) -> None:
    """Lay out widgets. With `fold`, the first few that are not advanced show, and the rest are put away in groups."""

    def lay_out(part: list[Declaration]) -> None:
        for start in range(0, len(part), columns):
            cells: Any = st.columns(columns) if columns > 1 else [nullcontext()]
            for cell, declaration in zip(cells, part[start : start + columns], strict=False):
                with cell:
                    widget(declaration)

    first = [each for each in declarations if not each.advanced][:FIRST_SCREEN] if fold else declarations
    with st.container(gap="xsmall"):
        lay_out(first)
    if not (rest := [each for each in declarations if each not in first]):
        return
    folded = st.expander("More parameters", key=f"{key}-more", on_change="rerun")
    if not folded.open:
        return
    with folded:
        groups, last = list(dict.fromkeys(each.group for each in rest)), st.session_state.get(f"{key}-group")
        if groups[1:] and len(rest) > FIRST_SCREEN:
            group = st.pills(
                "Group of parameters",
                groups,
                required=True,
                format_func=plain,
                key=mirror(f"{key}-group", last if last in groups else groups[0]),
                label_visibility="collapsed",
                wrap=True,
            )
            rest = [each for each in rest if each.group == group]
        lay_out(rest)


def parameter_widget(declaration: Declaration, key: str, base: Value, **options: Any) -> object:
    """One parameter's widget, whose value is `st.session_state[key]`. `base` is the value before any edit."""
    details = [plain(declaration.unit)] if declaration.unit else []
    details += [f"${declaration.symbol}$"] if declaration.symbol else []
    label = declaration.label + (f" :gray[({', '.join(details)})]" if details else "")
    label += " :violet[●]" if st.session_state[key] != base else ""
    notes = [declaration.help, f"`{declaration.name}`, {shown(base)} unless changed."]
    options |= {"key": key, "help": "\n\n".join(notes)}
    if isinstance(base, bool):
        return st.toggle(label, **options)
    if isinstance(base, str):
        return st.selectbox(label, declaration.choices, **options)
    kind: Any = type(declaration.default)
    low, high = (kind(end) if math.isfinite(end) else None for end in (declaration.low, declaration.high))
    span = declaration.high - declaration.low
    draggable = 0 < span <= WIDEST_SLIDER and not 0 < declaration.low < declaration.high / WIDEST_SLIDER
    if kind is float:
        scale = span if draggable else 10 * (abs(base) or 1)
        steps = [10.0 ** (math.floor(math.log10(scale / 50)) - finer) for finer in range(3)]
        # A slider must be able to return to where it started.
        step = next((step for step in steps if round(base / step, 6) % 1 == 0), steps[-1])
        options |= {"step": step, "format": "%g"}
    return (st.slider if draggable else st.number_input)(label, low, high, **options)
