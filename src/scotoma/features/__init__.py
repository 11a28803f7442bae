"""One folder for each thing that a user does. Each has `api`, and where it shows a result, `result` and
`page`.
"""
