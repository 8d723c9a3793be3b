"""The manual's Slurm script, run by bash with stand-ins for the commands that it calls."""

import os
import re
from pathlib import Path

from accelerate.commands.launch import launch_command_parser
from helpers import run

PAGE = Path(__file__).parents[2] / "docs" / "hugging-face.md"
COMMANDS = {
    "scontrol": "echo first; echo second",
    "srun": '''while [[ $1 == -* ]]; do echo "$1" >&2; shift; done; SLURM_NODEID=1 "$@"''',
    "accelerate": '''printf "%s\\n" "$@"''',
}


def test_the_script_bounds_the_job_and_gives_each_node_its_place(tmp_path):
    (script,) = re.findall(r"```sh\n(#!/bin/bash\n.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    for name, text in COMMANDS.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{text}\n")
        (tmp_path / name).chmod(0o755)
    job = dict(re.findall(r"--([\w-]+)=(\S+)", " ".join(re.findall("#SBATCH.*", script))))
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SLURM_CPUS_PER_TASK": job["cpus-per-task"]}
    result = run(["bash", "-c", script], env=env)

    assert "time" in job and job["ntasks-per-node"] == "1"
    assert result.stderr.split() == ["--kill-on-bad-exit=1", "--cpus-per-task=32"]
    launch = launch_command_parser().parse_args(result.stdout.split()[1:])
    assert (launch.machine_rank, launch.main_process_ip) == (1, "first")
    assert launch.num_machines == int(job["nodes"])
    assert launch.num_processes == launch.num_machines * int(job["gpus-per-node"])
