"""The former place of `read_cells`."""

from hdatune.tasks.tables.table import read_cells as read_cells
