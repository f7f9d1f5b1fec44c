import io
import zipfile

import openpyxl
import pytest

from structk import DataError

ROWS = [["Results"], [], ["id", "text", "label"], [7, " a, b ", 1], [], [8, "(no", 0.25]]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_sheet_is_a_table(parse):
    data = parse(workbook(data=ROWS))
    assert (data.X, data.y.tolist(), data.ids) == (["a, b", "(no"], ["1", "0.25"], ["7", "8"])
    assert data._where(1).endswith("row 6")
    with pytest.raises(DataError, match="row 7: the label is missing"):
        parse(workbook(data=[*ROWS, [9, "c"]]))


def test_several_sheets_need_a_choice(parse):
    content = workbook(notes=[["hello"]], data=ROWS)
    with pytest.raises(DataError, match="'notes', 'data'; pass sheet=NAME"):
        parse(content)
    assert parse(content, sheet="data", numeric=True).y.tolist() == [1, 0.25]


def test_a_damaged_workbook(parse):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(data=ROWS))) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</row>", b""))
    with pytest.raises(DataError, match="damaged"):
        parse(file.getvalue())
