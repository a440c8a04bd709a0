"""The demonstration study: a generated, beating heart whose volumes are known."""
