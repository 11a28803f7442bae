from pathlib import Path
from random import Random

import pytest

from scotoma.core.errors import InputError
from scotoma.suites.notation.chemistry import CHEMISTRY
from scotoma.suites.notation.chemistry.files import read_records
from scotoma.suites.notation.chemistry.molecule import read_molecule
from tests.support.guessers import ceiling, guess
from tests.support.molecule_oracle import right_options

ASPIRIN, CAFFEINE = "CC(=O)Oc1ccccc1C(=O)O", "Cn1c(=O)c2c(ncn2C)n(C)c1=O"


@pytest.mark.parametrize(
    "text",
    [
        "{a}\n{c}",
        "# SMILES of two drugs\n\n{a} aspirin\r\n{c}\tcaffeine, anhydrous\r\n",
        "{a},aspirin\r{c},caffeine\r",
        "smiles name\n{a} aspirin\n{c}  caffeine\n",
        'name,Canonical_SMILES\n"aspirin, plain",{a}\n,\ncaffeine,"{c} |x|"\n',
        "My SMILES\n\nid;Isomeric SMILES\n1;{a}\n2; {c}\n",
        '\tSMILES\tdescription\n0\t{a}\t"An open quote\n1\t{c}\tfine\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lists_and_tables_are_read(tmp_path, text, encoding):
    (file := tmp_path / "drugs.txt").write_bytes(text.format(a=ASPIRIN, c=CAFFEINE).encode(encoding))
    assert [smiles for _, smiles in read_records(file)] == [ASPIRIN, CAFFEINE]


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"absent\.smi"):
        read_records(Path("absent.smi"))


def test_bad_molecules_are_skipped_counted_and_named(tmp_path, caplog, capfd):
    bad = {
        "C1CC": "invalid",
        "CCCCé": "invalid",
        "CCCC(=O)[O-].[Na+]": "several parts",
        "CCCC[13CH3]": "isotope",
        "CCCC[CH2]": "radical",
        "*CCCC": "wildcard",
        "CCO": "fewer than 4",
        "C" * 61: "too large",
        "C12C3C4C1C5C2C3C45": "crowded",
    }
    (file := tmp_path / "mixed.smi").write_text("\n".join([*bad, ASPIRIN, "OC(=O)c1ccccc1OC(C)=O", CAFFEINE]))
    for task, stream in CHEMISTRY.tasks.items():
        questions = list(stream(Random(0), [file]))
        assert sorted(question.notation for question in questions) == [ASPIRIN, CAFFEINE]
        assert all(right_options(task, question) == [question.key] for question in questions)
    for number, reason in enumerate(bad.values(), 1):
        [warning] = [each for each in caplog.messages if f"line {number}:" in each]
        assert reason in warning
    assert "skipped 2 molecules with invalid SMILES" in caplog.text
    assert "SMILES Parse Error" not in capfd.readouterr().err


def test_the_notation_keeps_only_what_the_picture_shows():
    molecule = read_molecule("[CH3:1][C@H](O)/C=C\\C([H])([H])[H]")
    assert (molecule.smiles, molecule.carbons, molecule.hydrogens) == ("C/C=C\\C(C)O", 5, 10)


def test_chebi_gives_right_keys_that_the_options_do_not_tell(reference_data, tmp_path):
    lines = (reference_data / "notation/chebi20_test.tsv").read_text().splitlines()
    (file := tmp_path / "chebi.tsv").write_text("\n".join(lines[:700]))
    for task, stream in CHEMISTRY.tasks.items():
        questions = list(stream(Random(0), [file]))
        assert len(questions) > 400
        assert any("\\" in question.notation for question in questions)
        assert all(right_options(task, question) == [question.key] for question in questions)
        if task in ("hydrogen", "caption"):  # real molecules mostly have even hydrogens, and no sulfur
            assert max(guess(questions).values()) <= ceiling(len(questions))
