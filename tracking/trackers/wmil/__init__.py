"""The WMIL tracker."""
