"""The live mode: following Home Assistant, telling the current activity, and the page on which to answer."""
