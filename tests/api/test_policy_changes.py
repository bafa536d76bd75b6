import signal

from aegis_gateway.policy_watch import PolicyWatch
from aegis_shared.settings import Settings
from tests.servers import Api, aegis_server, eventually


def blocking(word):
    return f'[policies.default]\nblock_words = ["{word}"]\n'


def test_a_changed_file_takes_effect_and_a_faulty_one_does_not(split, tmp_path):
    path = tmp_path / "policies.toml"
    path.write_text(blocking("apples"))
    with aegis_server("gateway", policies=path, **split) as server, Api(server.url) as api:
        assert api.detect("I like pears")["action"] == "allow"
        path.write_text(blocking("pears"))
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: api.detect("I like pears")["action"] == "block")

        path.write_text("[policies.default]\nreview = 50")
        eventually(lambda: api.metric("aegis_policies_stale") == 1)
        assert api.detect("I like pears")["action"] == "block"
        eventually(lambda: "policies.default.review" in server.log)

        path.write_text(blocking("plums"))
        eventually(lambda: api.metric("aegis_policies_stale") == 0)
        assert api.detect("I like pears")["action"] == "allow"


def test_a_file_that_is_half_written_or_gone_changes_nothing(tmp_path):
    path = tmp_path / "policies.toml"
    path.write_text(blocking("apples"))
    watch = PolicyWatch(Settings(policies=path))
    for change in (lambda: path.write_text(""), path.unlink, lambda: None):
        change()
        watch.look()
        assert watch.current.chosen(None, "").block_words == ("apples",)
    path.write_text(blocking("pears"))
    watch.look()
    watch.look()
    assert watch.current.chosen(None, "").block_words == ("pears",)
