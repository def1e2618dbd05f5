"""Pydantic models for structured LLM responses and tool arguments. A class docstring would become part of a schema."""

from pydantic import BaseModel, ConfigDict


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TextResponse(StrictModel):
    text: str
