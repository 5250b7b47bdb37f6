"""CSV files as users bring them, and as spreadsheets can safely open them."""

from forepeak.tables.chunk import Chunk
from forepeak.tables.table import Table
from forepeak.tables.times import parse_time
from forepeak.tables.writer import csv_writer

__all__ = ["Chunk", "Table", "csv_writer", "parse_time"]
