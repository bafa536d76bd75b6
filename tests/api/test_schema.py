import subprocess
import sys


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_spec(api, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(api.base_url.join("/openapi.json"))]
    options = ["--checks", checks, "--seed", "1", "--max-examples", "15", "--phases", "examples,fuzzing"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 8" in run.stdout
