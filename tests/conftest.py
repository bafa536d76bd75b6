import os
import shutil
from contextlib import ExitStack

import numpy as np
import pytest
import trustme
from hypothesis import HealthCheck, settings

from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.rewriter.checkpoint import BUNDLED_REWRITER
from aegis_detector.rewriter.on_demand import RewriterOnDemand
from tests.servers import Api, ScriptedLlm, Server, aegis_server, free_port

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def program():
    def find(name):
        if path := shutil.which(name):
            return path
        return (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def checkpoint():
    return Checkpoint.load()


@pytest.fixture(scope="session")
def unpruned(checkpoint):
    """The same network with idle heads and neurons for those that it has lost, so that transformers can load it."""
    shape = checkpoint.config.encoder.model_copy(update={"pruned_to": None})
    config, weights = checkpoint.config.model_copy(update={"encoder": shape}), checkpoint.weights()
    for name, size in config.tensors.items():
        weights[name] = np.pad(weights[name], [(0, more) for more in np.subtract(size, weights[name].shape)])
    return Checkpoint.quantised(config, checkpoint.tokenizer_json, weights)


@pytest.fixture(scope="session")
def encoder(checkpoint):
    return TextEncoder(checkpoint, OnnxRuntime(checkpoint))


@pytest.fixture(scope="session")
def rewriter():
    return RewriterOnDemand(BUNDLED_REWRITER)


@pytest.fixture
def redis_server(program):
    port = free_port()
    with Server([program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port) as server:
        yield server


@pytest.fixture(scope="session")
def llm_server():
    with ScriptedLlm().serving() as llm:
        yield llm


@pytest.fixture
def llm(llm_server):
    llm_server.reset()
    return llm_server


@pytest.fixture(scope="session")
def detector_server():
    with aegis_server("detector", service_key="inner") as server:
        yield server


@pytest.fixture(scope="session")
def split(detector_server):
    """The settings of a gateway that uses the separate detector."""
    return {"detector_url": detector_server.url, "service_key": "inner"}


@pytest.fixture(scope="session")
def keyed_gateway(split):
    with aegis_server("gateway", api_keys="secret", **split) as server:
        yield server


@pytest.fixture(scope="session", params=["embedded", "split"])
def api(request):
    """The default service, which has no LLM."""
    settings = request.getfixturevalue("split") if request.param == "split" else {}
    with aegis_server(*["gateway"] * bool(settings), **settings) as server, Api(server.url) as client:
        yield client


@pytest.fixture(scope="session", params=["embedded", "split"])
def llm_api(request, llm_server):
    settings = {"llm_url": llm_server.url, "llm_model_en": "meta-llama/Llama-3.2-3B-Instruct", "llm_api_key": "secret"}
    with ExitStack() as stack:
        if request.param == "split":
            generator = stack.enter_context(aegis_server("generator", service_key="inner", **settings))
            settings = request.getfixturevalue("split") | {"generator_url": generator.url}
        server = stack.enter_context(aegis_server(cache_ttl=0, llm_timeout=3, **settings))
        yield stack.enter_context(Api(server.url))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A private authority's certificate, and a server's key and certificate from it."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder / "ca.pem", folder / "server.pem"
