"""Open the app."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets a class connect (default: this machine only)")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument(
        "--data",
        metavar="FOLDER",
        default=os.environ.get("TRACKLENS_DATA") or None,
        help="sequences to offer in the app (default: TRACKLENS_DATA)",
    )


def run(arguments: argparse.Namespace) -> None:
    from tracking.trackers.registry import entries
    from tracking.ui.launch import launch

    if os.environ.get("TRACKLENS_TRACKERS"):
        entries()  # A mistake in one of them is reported here, not on a page.
    launch(host=arguments.host, port=arguments.port, data=arguments.data)
