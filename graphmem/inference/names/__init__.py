"""Named entity recognition."""

from graphmem.inference.names.entity_name import EntityName
from graphmem.inference.names.recognition import find_names, is_used_as_name

__all__ = ["EntityName", "find_names", "is_used_as_name"]
