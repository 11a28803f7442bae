"""Turns replies that were made elsewhere into a run.

`sources` opens the files, `formats` makes an entry of each record, `matching` gives each entry its item, and
`saving` grades and stores them.
"""
