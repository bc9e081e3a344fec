"""The one error that the modules raise."""


class PillarclassError(Exception):
    """Its text reaches the minion, so it holds no value and no source line."""
