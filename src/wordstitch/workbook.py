"""A result table as an Excel workbook, in which text is never a formula, a link or a number."""

import datetime
import io

import polars as pl
import xlsxwriter

from wordstitch.errors import OptionError
from wordstitch.tables import flattened

_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_767  # Excel's limits.
_WIDEST = 60  # Characters.


def workbook(rows: pl.DataFrame) -> bytes:
    rows = flattened(rows)
    lengths = rows.select(pl.all().cast(pl.String).str.len_chars().max().fill_null(0)).row(0)
    if len(rows) > _MOST_ROWS or max(lengths) > _LONGEST_CELL:
        raise OptionError(
            f"A workbook holds {_MOST_ROWS:,} rows and {_LONGEST_CELL:,} characters a cell, and "
            f"this table has {len(rows):,} and {max(lengths):,}. Write it to a .csv file."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        # A fixed date, so that the same table gives the same file.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet, bold, plain = (
            book.add_worksheet(),
            book.add_format({"bold": True}),
            book.add_format(),
        )
        sheet.freeze_panes(1, 0)
        for place, (column, length) in enumerate(zip(rows, lengths, strict=True)):
            sheet.set_column(place, place, min(max(length, len(column.name)) + 2, _WIDEST))
            sheet.write_string(0, place, column.name, bold)
            for row, value in enumerate(column, 1):
                if not isinstance(value, str):
                    sheet.write(row, place, value)
                elif value.startswith("<r>"):  # xlsxwriter would take it for its own XML.
                    sheet.write_rich_string(row, place, value[0], plain, value[1:])
                else:
                    sheet.write_string(row, place, value)
    return file.getvalue()
