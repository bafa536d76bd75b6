import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from shared.settings import Settings

ROOT = Path(__file__).parent.parent
SECRETS = [line[:-1] for line in (ROOT / "deploy/env.example").read_text().splitlines() if line.endswith("=")]


@pytest.fixture(scope="module")
def configure(program):
    plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    command = ["docker", "compose"] if plugin else [program("docker-compose")]

    def run(secrets):
        arguments = [*command, "--env-file", os.devnull, "config", "--format", "json"]
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | dict.fromkeys(secrets, "secret")
        return subprocess.run(arguments, cwd=ROOT, env=environment, capture_output=True, text=True)

    return run


def test_compose_has_every_part_and_uses_only_real_settings(configure):
    services = json.loads(configure(SECRETS).stdout)["services"]
    assert set(services) == {"gateway", "detector", "generator", "vllm", "redis", "prometheus"}
    for name in ("gateway", "detector", "generator"):
        given = {key.removeprefix("AEGIS_").lower(): value for key, value in services[name]["environment"].items()}
        assert Settings.load(**given).service_key == "secret"
    published = [
        name for name, service in services.items() for port in service.get("ports", []) if "host_ip" not in port
    ]
    assert published == ["gateway"]
    jobs = yaml.safe_load((ROOT / "deploy/prometheus.yml").read_text())["scrape_configs"]
    assert {target.partition(":")[0] for job in jobs for target in job["static_configs"][0]["targets"]} < set(services)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(configure, missing):
    assert missing in configure(set(SECRETS) - {missing}).stderr
