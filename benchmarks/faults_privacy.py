"""Commands and a flow with keys set, under strace: does a key leak, or a connection go elsewhere?

The real embedder and scorer are used, so they must be in the download cache.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from faults_calls import write_lines
from mock_providers import MockProviders
from mock_server import failure

KEY = "sk-canary-5f3a9c1d7e"
KEY_NAMES = ("HOSTED_VLLM", "OPENAI", "ANTHROPIC", "GEMINI", "OLLAMA")
# Names for which LiteLLM would fetch a tokenizer, or ask a default address, if it were let.
MODELS = (
    "hosted_vllm/meta-llama/Llama-3.1-8B",
    "openai/gpt-4o-mini",
    "anthropic/claude-sonnet-4-5",
    "gemini/gemini-2.5-flash",
    "ollama_chat/llama-2-mock",
)
_LISTENING = ("bind", "getsockname")
_ADDRESS = re.compile(
    r'(connect|sendto|bind|getsockname)(?:\(| resumed>).*?port=htons\((\d+)\).*?"([\da-f.:]+)"'
)


def measure(folder, pool):
    rows, trace = pool[:4], folder.with_name("trace")
    write_lines(folder / "pairs.tsv", ["fur_Latn\teng_Latn", *map("\t".join, pool[60:100])])
    write_lines(folder / "in.txt", (source for source, _ in rows))
    environment = os.environ | {f"{name}_API_KEY": KEY for name in KEY_NAMES}
    environment |= {"PREFECT_HOME": str(folder / "prefect"), "TMPDIR": str(folder)}
    strace = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=connect,sendto,bind,getsockname"]
    with MockProviders(pool) as server, (folder / "log").open("w") as log:
        # Servers do quote keys back.
        server.answer = lambda chat: (
            failure(400, f"Bad key {KEY}") if chat.source == rows[0][0] else server.faithful(chat)
        )
        command = [*strace, sys.executable, __file__, server.root]
        subprocess.run(command, cwd=folder, env=environment, stdout=log, stderr=log, check=True)
    files = [path for path in folder.rglob("*") if path.is_file()]
    calls = _ADDRESS.findall(trace.read_text())
    # Prefect's server is one of the traced processes, which tell their own ports.
    own_ports = {port for call, port, _ in calls if call in _LISTENING} | {str(server.server_port)}
    reached = [(host, port) for call, port, host in calls if call not in _LISTENING]
    strangers = {
        (host, port) for host, port in reached if host not in ("127.0.0.1", "::1") or port not in own_ports
    }
    outputs = [path.read_text(encoding="utf-8").splitlines() for path in folder.glob("out-*.txt")]
    records = [path.read_bytes() for path in files if path.name.startswith("prefect.db")]
    return {
        "Calls that carried the key": sum(KEY in str(chat.headers) for chat in server.chats),
        "Files searched": len(files),
        "Connections": len(reached),
    }, {
        "Runs without their output": len(MODELS) - sum(rows[1][1] in lines for lines in outputs),
        "Flow runs missing from Prefect's records": int(not any(b"in.txt" in each for each in records)),
        "Files that hold the key": sum(KEY.encode() in path.read_bytes() for path in files),
        "Other addresses": " ".join(f"{host}:{port}" for host, port in sorted(strangers)) or 0,
    }


def run_commands(root):
    from everglot.cli import main

    def everglot(*arguments):
        sys.argv = ["everglot", *arguments]
        with suppress(SystemExit):
            main()

    for model in MODELS:
        name = Path(model).parts[0]
        address = f"{root}/v1" if name in ("hosted_vllm", "openai") else root
        everglot("init", name, "--source", "fur", "--target", "eng", "--model", model, "--api-base", address)
        everglot("add", "-p", name, "pairs.tsv")
        everglot("translate", "-p", name, "in.txt", "--dry-run")
        everglot("translate", "-p", name, "in.txt", "-o", f"out-{name}.txt")
        everglot("bootstrap", "-p", name, "in.txt", "--language", "fur")
    Path("hosted_vllm/inbox").mkdir()
    shutil.copy("in.txt", "hosted_vllm/inbox")
    time.sleep(11)  # The inbox waits for a file to settle.
    everglot("schedule", "-p", "hosted_vllm", "--once")


if __name__ == "__main__":
    run_commands(sys.argv[1])
