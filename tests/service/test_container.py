"""The container's own scripts, run outside one."""

import os
import stat
import subprocess

from benchmarks.cluster import LIPSPOT
from tests.needs import ROOT


def test_with_no_key_a_container_makes_one_and_keeps_it(tmp_path):
    stand_in = tmp_path / "lipspot"
    stand_in.write_text('#!/bin/sh\necho "${LIPSPOT_API_KEY:-none}" "$@"\n')
    stand_in.chmod(0o755)

    def start(command, **environment):
        environment |= {"PATH": f"{tmp_path}:{LIPSPOT.parent}:{os.defpath}", "LIPSPOT_DATA_DIR": str(tmp_path)}
        run = subprocess.run([ROOT / "docker/entrypoint", command], env=environment, capture_output=True, text=True)
        key, passed_on = run.stdout.split()
        assert passed_on == command and key not in run.stderr
        return key

    assert start("worker") == "none"
    assert start("serve", LIPSPOT_API_KEY="given") == "given"
    assert not (tmp_path / "api-key").exists()

    key = start("serve", LIPSPOT_API_KEY="")
    assert len(key) > 40
    assert start("serve") == key == (tmp_path / "api-key").read_text().strip()
    assert stat.S_IMODE((tmp_path / "api-key").stat().st_mode) == 0o600


def test_the_health_check_needs_no_key_and_fails_when_the_api_is_down(cluster):
    cluster.environment["LIPSPOT_API_KEY"] = "a-long-test-key"
    server = cluster.serve(workers=0)
    check = [LIPSPOT.with_name("python"), ROOT / "docker/healthcheck", str(server.http.base_url.port)]
    assert subprocess.run(check).returncode == 0
    server.kill_all()
    assert subprocess.run(check, capture_output=True).returncode == 1
