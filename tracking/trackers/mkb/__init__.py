"""The MKB tracker."""
