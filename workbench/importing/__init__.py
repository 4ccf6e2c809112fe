"""Turning what the readers read into arms and a corpus in the store.

`importer.py` finds the sources. `steps.py` runs three steps, each a folder that knows only the ones before it:

1. `roles/` decides which field of a plain file is the id, the text, the output and so on.
2. `staging/` reads every record into a scratch folder, with all values as strings.
3. `indexing/` gives the fields their types, pairs the records with the corpus's rows and writes the index.
"""
