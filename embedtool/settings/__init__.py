"""Settings and their flags. These modules are light, so that `--help` can import them."""
