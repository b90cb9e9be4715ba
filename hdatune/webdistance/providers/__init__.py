"""The providers of counts, by name. Each is imported only when it is used."""

from importlib import import_module

from hdatune.errors import InputError, unknown
from hdatune.webdistance.providers.base import CountProvider

DEFAULT = "wordnet"
BUILT_IN = {
    "wordnet": "local:WordNet",
    "index": "local:LocalIndex",
    "wikipedia": "mediawiki:MediaWiki",
    "mediawiki": "mediawiki:MediaWiki",
    "elasticsearch": "elasticsearch:Elasticsearch",
    "opensearch": "elasticsearch:Elasticsearch",
    "serpapi": "serpapi:SerpApi",
}
ENTRY_POINTS = "hdatune.providers"


def provider_class(name: str) -> type[CountProvider]:
    if name in BUILT_IN:
        module, _, attribute = BUILT_IN[name].partition(":")
        return getattr(import_module(f"{__name__}.{module}"), attribute)
    from importlib.metadata import entry_points

    plugged_in = entry_points(group=ENTRY_POINTS)
    if name not in plugged_in.names:
        raise unknown("provider", name, [*BUILT_IN, *sorted(plugged_in.names)])
    return plugged_in[name].load()


def make_provider(provider: str | CountProvider | None, endpoint: str | None, contact: str | None) -> CountProvider:
    if not isinstance(provider, CountProvider):
        return provider_class(provider or DEFAULT)(endpoint=endpoint, contact=contact)
    if not hasattr(provider, "name"):
        raise InputError(f"{type(provider).__name__} needs a `name`, under which its counts are kept.")
    if endpoint is not None or contact is not None:
        raise InputError("An endpoint and a contact go with a provider's name. Give them to your provider itself.")
    return provider
