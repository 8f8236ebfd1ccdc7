"""Accepts the texts that Python reads as a float. It is a program for `arboracle learn --lines`."""

from arboracle import answer_lines, parses

answer_lines(parses(float, ValueError))
