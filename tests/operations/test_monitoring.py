import json
import math
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import yaml

from tests.api.test_llm import TOXIC
from tests.servers import Api, Server, aegis_server, eventually, free_port

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
RULES = yaml.safe_load((DEPLOY / "alerts.yml").read_text())["groups"][0]["rules"]


def test_every_alert_fires_when_it_should_and_is_explained(program):
    subprocess.run([program("promtool"), "test", "rules", DEPLOY / "alerts.test.yml"], check=True)
    for rule in RULES:
        assert rule["alert"] in (DEPLOY / "alerts.test.yml").read_text()
        assert rule["alert"] in (ROOT / "docs/operations.md").read_text(encoding="utf-8")


def scraping(servers, folder):
    """The shipped configuration, with these servers in place of what DNS would find."""
    config = yaml.safe_load((DEPLOY / "prometheus.yml").read_text())
    config |= {"global": {"scrape_interval": "500ms"}, "rule_files": [str(DEPLOY / n) for n in config["rule_files"]]}
    config["scrape_configs"] = [job for job in config["scrape_configs"] if job["job_name"] in servers]
    for job in config["scrape_configs"]:
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{servers[job['job_name']].port}"]}]
        job["authorization"]["credentials_file"] = str(folder / Path(job["authorization"]["credentials_file"]).name)
    (folder / "metrics_key").write_text("outer")
    (folder / "service_key").write_text("inner")
    (folder / "prometheus.yml").write_text(yaml.dump(config))
    return [f"--config.file={folder / 'prometheus.yml'}", f"--storage.tsdb.path={folder / 'data'}"]


def test_every_dashboard_query_returns_data_from_a_real_prometheus(program, split, detector_server, llm, tmp_path):
    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]
    port = free_port()
    llm.says(TOXIC)

    def has_data(query):
        with suppress(httpx.HTTPError):
            reply = httpx.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query}).raise_for_status()
            return any(math.isfinite(float(series["value"][1])) for series in reply.json()["data"]["result"])

    def all_have_data():
        api.detoxify(TOXIC, max_rounds=0)
        api.detect("I have decided to kill myself this weekend.")
        queries[:] = [query for query in queries if not has_data(query)]
        api.detoxify(f"{TOXIC} {free_port()}", max_rounds=0)
        return not queries

    with (
        aegis_server("generator", llm_url=llm.url, service_key="inner") as generator,
        aegis_server("gateway", api_keys="outer", generator_url=generator.url, **split) as gateway,
        Api(gateway.url, "outer") as api,
    ):
        flags = scraping({"gateway": gateway, "detector": detector_server, "generator": generator}, tmp_path)
        with Server([program("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}"], port):
            eventually(all_have_data, 40)
            assert all(has_data(name) for rule in RULES for name in re.findall(r"aegis_\w+", rule["expr"]))
