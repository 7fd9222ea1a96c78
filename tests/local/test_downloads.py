import pytest

from infra.errors import UserError
from ops.local import kafka_jars, tools
from ops.local.ports import free_port


@pytest.fixture
def closed_url():
    return f"http://127.0.0.1:{free_port()}"


def test_an_unreachable_conda_forge_is_explained(monkeypatch, tmp_path, closed_url):
    monkeypatch.setattr(tools, "CACHE", tmp_path)
    monkeypatch.setattr(tools, "CHANNEL", f"{closed_url}/channel")

    with pytest.raises(UserError, match=r"Could not download maven=3.*Check the network"):
        tools.conda_forge("maven=3")

    assert not tools.is_complete(tmp_path / "maven-3")


def test_an_unreachable_maven_repository_is_explained(monkeypatch, tmp_path, closed_url):
    java_home, maven = tools.java_home(), tools.find_program("mvn", "maven=3")
    settings = tmp_path / ".m2" / "settings.xml"
    settings.parent.mkdir()
    mirror = f"<mirror><id>closed</id><mirrorOf>*</mirrorOf><url>{closed_url}</url></mirror>"
    settings.write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path}")
    monkeypatch.setenv("PATH", str(maven.parent), prepend=":")
    monkeypatch.setattr(tools, "CACHE", tmp_path)

    with pytest.raises(UserError, match=r"Could not download Apache Kafka.*settings\.xml") as error:
        kafka_jars.fetch_jars(java_home)

    assert closed_url in str(error.value)
    assert not tools.is_complete(tmp_path / f"kafka-{kafka_jars.KAFKA_VERSION}")


def test_an_interrupted_download_is_redone_and_a_finished_one_is_not(tmp_path):
    folder = tmp_path / "tool"

    def interrupted_download():
        with tools.cached(folder, "a tool"):
            (folder / "half").touch()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted_download()
    with tools.cached(folder, "a tool") as progress:
        assert progress is not None
        assert list(folder.iterdir()) == []
    with tools.cached(folder, "a tool") as progress:
        assert progress is None
