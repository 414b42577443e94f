"""Measure any service that speaks /news-agent-async/, on real articles and PostgreSQL.

    python -m benchmarks.speed --data FOLDER [--only latency cpu]
    python -m benchmarks.speed --data FOLDER --other 'COMMAND --port {port}' --replies FILE

The folder is that of benchmarks.answers. The model and the web are stand-ins on loopback.
Another service is started with OPENAI_BASE_URL, MCP_URI and POSTGRES_CHECKPOINTER_URI set. Where
its prompts ask for a certain shape in plain text, `--replies` names a JSON list of
{"when": a part of the prompt, "say": the reply, with {question}, "tokens": its length}.
"""

import argparse
from pathlib import Path

from benchmarks.speed.measures import MEASURES
from benchmarks.speed.workloads import WORKLOADS

measures = MEASURES | WORKLOADS
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--data", type=Path, required=True)
parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
parser.add_argument("--other", metavar="COMMAND")
parser.add_argument("--replies", type=Path)
options = parser.parse_args()
for name in options.only:
    for what, service, figure in measures[name](options):
        print(
            f"{what:<62} {service:<6} {figure:>8.{2 if isinstance(figure, float) else 0}f}",
            flush=True,
        )
