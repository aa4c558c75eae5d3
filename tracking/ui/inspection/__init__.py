"""The Inspect page, and the pieces of it that lessons reuse."""
