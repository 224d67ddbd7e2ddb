"""Check each way to a browser, the profile, the journal, the port, the model endpoint and an MCP round trip."""

import argparse

from orvima.settings import Inputs


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    from orvima.hub.health import findings

    healthy = True
    for finding in findings(inputs):
        print(f"{finding.state:<4}  {finding.subject:<9} {finding.detail}", flush=True)
        healthy &= finding.state != "FAIL"
    return 0 if healthy else 1
