"""Requests made up from the OpenAPI document, valid and not, never get a 5xx."""

import subprocess

from benchmarks.cluster import LIPSPOT
from tests.service.fixtures import localize


def test_schemathesis_finds_no_server_error(cluster, clip):
    server = cluster.serve(workers=1)
    job = localize(server.http, clip, wait=60).json()
    assert job["status"] == "succeeded"
    (cluster.folder / "schemathesis.toml").write_text(
        f"""
        [checks]
        enabled = false
        not_a_server_error.enabled = true
        status_code_conformance.enabled = true
        content_type_conformance.enabled = true
        response_schema_conformance.enabled = true

        [parameters]
        "query.wait" = 0

        [[operations]]
        include-path-regex = "^/jobs/.+/"
        parameters = {{ "path.id" = "{job["id"]}", "query.wait" = 0 }}

        # Schemathesis turns the `prefixItems` of this reply's pairs into a schema that it then refuses.
        [[operations]]
        include-name = "GET /models/{{name}}/plot"
        checks.response_schema_conformance.enabled = false

        [[operations]]
        include-name = "DELETE /jobs/{{id}}"
        parameters = {{ "path.id" = "{"0" * 32}" }}
        """
    )
    command = [LIPSPOT.with_name("schemathesis"), "run", f"{server.http.base_url}/openapi.json"]
    options = ["--phases=examples,coverage,fuzzing", "--max-examples=15", "--seed=1", "--suppress-health-check=all"]
    run = subprocess.run([*command, *options], cwd=cluster.folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Traceback" not in server.log
