from casas.readers.folders import belongs_to_home

__all__ = ["belongs_to_home"]
