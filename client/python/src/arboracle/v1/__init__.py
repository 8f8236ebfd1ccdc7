"""Generated from the protocol by `check.sh --generate`."""
