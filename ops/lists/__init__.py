"""Reading a person's file into rows. It knows no database, and it never guesses.

A cell of a column that we use is read exactly, or it refuses the file. `ObjectFile`, in
`import_file`, is the way in, and takes a file through these steps:

1. `forms` tells what the bytes are. `csv_rows`, `workbook_rows` or `json_rows` then gives each
   row's cells under their `header`, which `table` finds among titles and totals.
2. `rows` makes an `ObjectRow` of them: `cell_text` undoes what a spreadsheet did to a cell, and
   `cells`, `amounts`, `words` and `times` read its text.
3. `advice` gathers the options that would get past the faults, into one command.
"""
