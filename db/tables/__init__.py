"""The tables, a module a feature."""

import importlib
import pkgutil

from rapback.db.base import Base


def tables() -> list[type[Base]]:
    """Give every table, each after those that it refers to."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    classes = {mapper.local_table: mapper.class_ for mapper in Base.registry.mappers}
    return [classes[table] for table in Base.metadata.sorted_tables]
