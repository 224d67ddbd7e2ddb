"""Carry out a goal, with a reviewed recipe or a model."""

import argparse
import sys

from orvima.cli.terminal import follow
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", nargs="+", help="what to do, in plain words")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with ok, answer and steps")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    typed = sys.stdin is not None and sys.stdin.isatty()
    return follow(inputs, options.json, command="run", goal=" ".join(options.goal), typed=typed)
