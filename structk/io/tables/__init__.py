"""Tables, from delimited text or a workbook.

`delimited` and `workbook` turn a file into rows of `cells`. The first rows decide the `layout`
(title, header) and the roles of the `columns`, by their `shapes` or by the `headings` of an
earlier table. `rows` then turns each row into an item.
"""
