"""The library beside PyPI's phreeqcrm."""
