"""`arx import`, which brings architecture decision records into the journal. Start reading at `importer`.

`files` finds the texts, and `logs` cuts those that hold many records (with `sections`, `items`, `rows` and `leads`).
`records` reads each record (with `outline`, `claims`, `status` and `vocabulary`), `links` settles the links between
them, `history` finds their earlier entries, and `plan` decides which entries to write.
"""
