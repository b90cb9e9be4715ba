"""The executor on Ray Tune. Only this package imports Ray, and only in processes of its own."""
