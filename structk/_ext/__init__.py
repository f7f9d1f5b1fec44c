"""The compiled modules, built from ext/. Private."""
