"""Show the cache's size, or clear it."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="delete it; uploads, ground truth and recipes stay")


def run(arguments: argparse.Namespace) -> None:
    from tracking.runs import cache
    from tracking.storage import cache_folder

    if arguments.clear:
        cache.clear()
    print(f"{cache.size() / 1e6:,.0f} MB of {cache.limit() / 1e6:,.0f} MB in {cache_folder()}")
