"""The household's page and its JSON. All links are relative, so it works under any path."""
