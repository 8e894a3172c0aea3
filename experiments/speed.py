"""Every timing in docs/speed.md, in one run: python experiments/speed.py

Needs the `dev` extra, 3 GB of disk, and about five minutes on an otherwise idle machine.
"""

import subprocess
import sys
from pathlib import Path

PARTS = {
    "The learned policy, the environment and training": "speed_policy.py",
    "The rules": "speed_rules.py",
    "A whole comparison": "speed_compare.py",
    "The commands": "speed_commands.py",
    "The page, with 100,000 rows": "page_latency.py",
}

for title, script in PARTS.items():
    print(f"\n## {title}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(script)], check=True)
