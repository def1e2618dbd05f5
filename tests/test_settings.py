from pathlib import Path

import pytest

from graphmem.errors import InputError
from graphmem.settings import load_settings


def test_argument_overrides_variable_which_overrides_file(tmp_path, monkeypatch):
    (tmp_path / "graphmem.toml").write_text('user = "file"\ndatabase = "file"\npassword = "hush"\ntimeout = 5\n')
    monkeypatch.setenv("GRAPHMEM_USER", "variable")
    monkeypatch.setenv("GRAPHMEM_DATABASE", "variable")

    settings = load_settings({"home": tmp_path, "user": "argument"})

    assert (settings.user, settings.database, settings.timeout) == ("argument", "variable", 5)
    assert settings.password == "hush"
    assert "hush" not in repr(settings)


def test_config_variable_names_a_file_that_may_have_a_byte_order_mark(tmp_path, monkeypatch):
    (tmp_path / "other.toml").write_text('heap = "2G"\r\nmanaged = false\r\n', encoding="utf-8-sig")
    monkeypatch.setenv("GRAPHMEM_CONFIG", str(tmp_path / "other.toml"))

    settings = load_settings({})

    assert (settings.heap, settings.managed) == ("2g", False)


def test_variables_are_read_as_people_type_them(monkeypatch):
    variables = {
        "EMBEDDING": "Off ",
        "TIMEOUT": " 2.5",
        "URI": "",
        "PASSWORD": " [1, 2] ",
        "CACHE": "~/cache",
        "LLM_URL": "http://localhost:11434/v1/ ",
        "LLM_MODEL": "7",
        "SPACE": "not a setting",
    }
    for name, value in variables.items():
        monkeypatch.setenv(f"GRAPHMEM_{name}", value)

    settings = load_settings({"embedding_model": Path("models/mini")})

    assert (settings.embedding, settings.timeout, settings.uri, settings.password) == (False, 2.5, None, " [1, 2] ")
    assert settings.cache == (Path.home() / "cache").resolve()
    assert (settings.llm_url, settings.llm_model) == ("http://localhost:11434/v1", "7")
    assert settings.embedding_model == "models/mini"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"uri": "localhost:7687"}, "bolt://host"),
        ({"uri": "http://localhost:7474"}, "bolt://host"),
        ({"uri": "bolt://neo4j:secret@localhost"}, "GRAPHMEM_PASSWORD"),
        ({"managed": "perhaps"}, "managed='perhaps'"),
        ({"timeout": "-1"}, "timeout='-1'"),
        ({"timeout": "nan"}, "timeout='nan'"),
        ({"heap": "lots"}, "512m"),
        ({"home": 5}, "home must be"),
        ({"pasword": "secret"}, "pasword"),
        ({"password": ["secret"]}, "password is invalid"),
        ({"_env_file": "secret.env"}, "_env_file"),
        ({"config": "missing.toml"}, "missing.toml"),
        ({"llm_url": "https://host/v1?key=secret", "llm_model": "m"}, "llm_url is invalid"),
        ({"llm_url": "https://host/v1", "llm_api_key": "secret"}, "needs llm_model"),
        ({"llm_model": "m"}, "needs llm_url"),
        ({"embedding_url": "https://host/v1"}, "needs embedding_model"),
    ],
)
def test_error_names_the_invalid_setting_and_no_secret(arguments, expected_message):
    with pytest.raises(InputError, match=expected_message) as raised:
        load_settings(arguments)

    assert "secret" not in str(raised.value)
