"""What the pages say outside their examples: links, and the names of commands and flags."""

import re
import runpy
import shlex
import tomllib
from functools import cache

from scotoma.features.run.presets import PRESETS
from scotoma.probes.registry import PROBES, parse_chain
from tests.docs.pages import PAGES, ROOT, SCOTOMA, commands, each_page, examples, flags_of, inline, tokens

COMMANDS = dict(commands())
FLAGS = {path: {name for names in flags_of(command) for name in names} for path, command in COMMANDS.items()}
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z_-]*[a-z]")
_PROBE = re.compile(rf"(--probe )?({'|'.join(PROBES.own)})[:+][a-z\d_:=,.+]+")


def anchors(page):
    found = tokens(page)
    headings = [found[at + 1].children for at, token in enumerate(found) if token.type == "heading_open"]
    texts = ("".join(child.content for child in heading) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def links(page):
    addresses = [each.attrs["href"] for each in inline(page, "link_open")]
    addresses += [each.attrs["src"] for each in inline(page, "image")]
    for address in addresses:
        name, _, anchor = address.partition("#")
        if not name.startswith(("http:", "https:")):
            yield (page.parent / name).resolve() if name else page, anchor


@cache
def code(page):
    spans = [each.content for each in inline(page, "code_inline")]
    return spans + [each.text for each in examples(page) if each.kind == "sh"]


def mentions(page, path):
    return any(re.search(rf"\b{' '.join(path[-2:])}\b", text) for text in code(page))


@each_page
def test_links_lead_to_files_and_headings(page):
    broken = [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))]
    assert not broken


def test_the_readme_links_to_every_page_and_every_picture_is_shown():
    assert not set(PAGES[1:]) - {target for target, _ in links(PAGES[0])}
    assert not set((ROOT / "docs/images").iterdir()) - {to for page in PAGES for to, _ in links(page)}


def test_every_command_is_documented_with_its_flags():
    lacking = []
    for path, command in COMMANDS.items():
        pages = [page for page in PAGES if mentions(page, path[:2])]
        pages += [ROOT / "docs/data.md", ROOT / "docs/reference/runs.md"]  # with the flags that most share
        named = set(_FLAG.findall(" ".join(text for page in pages for text in code(page))))
        lacking += [path] * (len(pages) == 2)
        lacking += [(path, names) for names in flags_of(command) if named.isdisjoint(names)]
    assert not lacking


def test_every_probe_and_setting_is_documented():
    text = " ".join(each for page in PAGES for each in code(page))
    names = [name for probe in PROBES.own.values() for name in (probe.name, *probe.setting_names)]
    assert [name for name in names if not re.search(rf"\b{name}\b", text)] == []


@each_page
def test_the_commands_flags_and_probes_that_a_page_names_exist(page):
    unknown = []
    for text in code(page):
        words = text.split()
        if words[0] == "scotoma" and words[1:] and words[1][0].islower():
            path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
            wrong = set(_FLAG.findall(text)) - FLAGS[path] - {"--help"}
            unknown += [text] * bool(wrong or len(path) == 1)
        # `corruption=` chooses among a run's trials, and is no probe's setting.
        if _PROBE.fullmatch(text) and "corruption=" not in text:
            parse_chain(words[-1])
    assert not unknown


@each_page
def test_an_install_command_names_real_extras_and_no_package_index(page):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for text in code(page):
        if "pip install" in text:
            assert not re.search(r"pip install \W?scotoma(\[\S*\])?\W?($|\s+[^@\s])", text)
            assert {name for each in re.findall(r"\[(.*?)\]", text) for name in each.split(",")} <= set(
                extras
            )


def test_the_table_of_presets_is_true():
    rows = (ROOT / "docs/studies.md").read_text().splitlines()
    for name, preset in PRESETS.items():
        (row,) = (line for line in rows if line.startswith(f"| [`{name}`]"))
        probes, prompt, temperature, most = (cell.strip() for cell in row.split("|")[3:7])
        assert re.findall("`(.*?)`", probes) == [*preset.probes, *["draw"] * preset.draws]
        assert preset.prompt is None or prompt.startswith(f"`{preset.prompt}`")
        assert (float(temperature), most) == (preset.temperature, f"{preset.max_tokens or 64:,}")


def test_the_list_of_commands_cuts_no_summary_short():
    listing = SCOTOMA.get_help(SCOTOMA.make_context("scotoma", ["run"])).partition("Options:")[2]
    assert "selections" in listing and "..." not in listing


def test_each_commands_help_has_examples_that_it_accepts():
    for name, command in SCOTOMA.commands.items():
        shown = [
            shlex.split(line)[2:] for line in command.help.splitlines() if line.strip().startswith("scotoma ")
        ]
        assert shown, name
        for words in shown:
            command.make_context(name, words)


def test_the_page_of_flags_is_what_the_help_gives():
    writer = runpy.run_path(str(ROOT / "scripts/write_commands.py"))
    assert writer["PAGE"].read_text() == writer["page"](), "run scripts/write_commands.py"
