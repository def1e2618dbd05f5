"""Settings. An argument overrides a GRAPHMEM_* variable, which overrides the TOML file."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, override
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from graphmem.errors import InputError
from graphmem.validation import MAX_TIMEOUT_SECONDS, MIN_TIMEOUT_SECONDS, validate_choice, validate_path

_URI_SCHEMES = [f"{scheme}{security}" for scheme in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]
# These settings can contain a secret, so an error does not show their values.
_SECRET_SUFFIXES = ("password", "_api_key", "_url", "uri")


def _strip_whitespace(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _resolve_path(value: Any) -> Path:
    return validate_path(value).resolve()


def _convert_path_to_string(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _validate_memory_size(value: Any) -> str:
    if not re.fullmatch(r"[1-9]\d*[mg]", size := str(value).strip().lower()):
        raise ValueError("it must be a size such as 512m or 4g")
    return size


def _validate_bolt_uri(uri: str) -> str:
    if "@" in uri:
        raise ValueError("it contains a user or password; put them in GRAPHMEM_USER and GRAPHMEM_PASSWORD")
    try:
        parts = urlsplit(uri)
        is_valid = parts.scheme in _URI_SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ValueError(f"it must look like bolt://host:7687 or neo4j+s://host, not {uri!r}")
    return uri


def _validate_endpoint_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise ValueError("it must look like https://host/v1, with any API key in its own setting")
    return url.rstrip("/")


type _Path = Annotated[Path, BeforeValidator(_resolve_path)]
type _Flag = Annotated[bool, BeforeValidator(_strip_whitespace)]
type _Seconds = Annotated[float, Field(ge=MIN_TIMEOUT_SECONDS, le=MAX_TIMEOUT_SECONDS)]
type _MemorySize = Annotated[str, BeforeValidator(_validate_memory_size)]
type _ModelName = Annotated[str, BeforeValidator(_convert_path_to_string)]
type _BoltUri = Annotated[str, BeforeValidator(_strip_whitespace), AfterValidator(_validate_bolt_uri)]
type _EndpointUrl = Annotated[str, BeforeValidator(_strip_whitespace), AfterValidator(_validate_endpoint_url)]


class Settings(BaseSettings):
    """docs/settings.md describes each field."""

    model_config = SettingsConfigDict(
        env_prefix="GRAPHMEM_", env_ignore_empty=True, frozen=True, validate_default=False
    )

    config: _Path | None = None
    home: _Path = Field(default_factory=lambda: platformdirs.user_data_path("graphmem"))
    cache: _Path = Field(default_factory=lambda: platformdirs.user_cache_path("graphmem"))
    uri: _BoltUri | None = None
    user: str = "neo4j"
    password: str = Field(default="", repr=False)
    database: str = "neo4j"
    managed: _Flag = True
    heap: _MemorySize = "1g"
    page_cache: _MemorySize = "512m"
    timeout: _Seconds = 60.0
    recall_timeout: _Seconds = 3.0
    embedding: _Flag = True
    embedding_model: _ModelName | None = None
    reranker_model: _ModelName = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    device: str = "cpu"
    extract_entities: _Flag = True
    allow_private_urls: _Flag = False
    llm_url: _EndpointUrl | None = None
    llm_api_key: str = Field(default="", repr=False)
    llm_model: str | None = None
    llm_memory_model: str | None = None
    llm_knowledge_model: str | None = None
    llm_relations_model: str | None = None
    llm_summaries_model: str | None = None
    llm_timeout: _Seconds = 120.0
    embedding_url: _EndpointUrl | None = None
    embedding_api_key: str = Field(default="", repr=False)

    @classmethod
    @override
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[Any, ...]:
        def read_config_file() -> dict[str, Any]:
            return _read_config_file(env_settings() | init_settings())

        return init_settings, env_settings, read_config_file

    @model_validator(mode="after")
    def _require_endpoint_pairs(self) -> Self:
        if self.llm_url and self.llm_model is None:
            raise ValueError("The setting llm_url needs llm_model too")
        if self.embedding_url and self.embedding_model is None:
            raise ValueError("The setting embedding_url needs embedding_model too")
        if self.llm_model is not None and not self.llm_url:
            raise ValueError("The setting llm_model needs llm_url too, such as http://localhost:11434/v1")
        return self


def load_settings(arguments: Mapping[str, Any]) -> Settings:
    """Return the settings. An argument that is None is ignored."""
    overrides = {name: value for name, value in arguments.items() if value is not None}
    _validate_setting_names(overrides)
    try:
        return Settings(**overrides)
    except ValidationError as error:
        raise InputError(_format_validation_error(error)) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def _read_config_file(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Read the file that `config` names, or else graphmem.toml in the home directory if it exists."""
    if overrides.get("config"):
        path = validate_path(overrides["config"], "config")
    else:
        path = validate_path(overrides.get("home") or platformdirs.user_data_path("graphmem"), "home") / "graphmem.toml"
        if not path.exists():
            return {}
    values = read_toml(path)
    _validate_setting_names(values)
    return values


def _validate_setting_names(values: Mapping[str, Any]) -> None:
    for name in values:
        validate_choice(name, "A setting", Settings.model_fields)


def _format_validation_error(error: ValidationError) -> str:
    detail = error.errors()[0]
    reason = detail["msg"].removeprefix("Value error, ").removesuffix(".")
    if not detail["loc"]:
        return f"{reason}."
    name = str(detail["loc"][0])
    value = "" if name.endswith(_SECRET_SUFFIXES) else f"={detail['input']!r}"
    return f"The setting {name}{value} is invalid: {reason[0].lower()}{reason[1:]}."
