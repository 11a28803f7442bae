from pathlib import Path

import pytest

from scotoma.core.user_input import read_text

TEXT = "Answer “yes” or “no”, as in a café.\n{question}"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_a_template_is_the_same_however_it_was_saved(encoding, ending):
    Path("prompt.txt").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_text("prompt.txt", "--prompt") == TEXT
