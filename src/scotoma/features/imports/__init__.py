"""Turns replies that were made elsewhere into a run.

`sources` opens the files, `formats` makes an entry of each record, `describing` reads the items that the
records carry, `matching` gives each entry its item, and `saving` grades and stores them.
"""
