"""Trackers: their protocol, parameter declarations and registry."""
