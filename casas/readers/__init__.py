from casas.folders import belongs_to_home

__all__ = ["belongs_to_home"]
