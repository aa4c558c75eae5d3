"""One short script for each page. As a package, `inspect.py` here cannot pass for the standard library's."""
