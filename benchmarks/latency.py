"""Time default quatrains through a fresh `rapback serve`, and report its peak memory.

python benchmarks/latency.py [--verses 10]
"""

import argparse
import json
import resource
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from statistics import median

PORT = 8759
URL = f"http://127.0.0.1:{PORT}"


def seconds_for(request: dict) -> tuple[float, str]:
    began = time.perf_counter()
    with urllib.request.urlopen(f"{URL}/v1/verses", json.dumps(request).encode()) as response:
        model = json.load(response)["model"]
    return time.perf_counter() - began, model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verses", type=int, default=10)
    parser.add_argument("--efforts", nargs="+", default=["fast", "normal", "best"])
    options = parser.parse_args()
    topics = (Path(__file__).parent / "prompts/topics.txt").read_text("utf-8").splitlines()
    command = [sys.executable, "-m", "rapback.cli", "serve", "--port", str(PORT)]
    began = time.perf_counter()
    with subprocess.Popen([*command, "--exit-with-stdin"], stdin=subprocess.PIPE) as server:
        while server.poll() is None:
            try:
                urllib.request.urlopen(f"{URL}/healthz").close()
                break
            except urllib.error.URLError:
                time.sleep(0.1)
        print(f"ready after {time.perf_counter() - began:.1f} s")
        for effort in options.efforts:
            timed = [
                seconds_for({"topic": topic, "effort": effort, "seed": at})
                for at, topic in enumerate(topics[: options.verses])
            ]
            seconds, models = zip(*timed, strict=True)
            print(
                f"{effort}, {models[0]}: median {median(seconds):.1f} s, most {max(seconds):.1f} s"
            )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"peak memory {peak * 1024 / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
