"""Exports the declared classes for a host that reads the graph with neomodel. graphmem does not import this module.

Importing it registers the classes with neomodel, except one whose labels a class of the host already has.
"""

from neomodel.sync_._registry import registry

from graphmem.store.declarations import MODELS

for _name in [
    name for name, model in MODELS.items() if not registry.get_class(frozenset(model.inherited_labels()), None)
]:
    MODELS[_name].__label__ = _name
registry.note_class_defined()
globals().update(MODELS)
