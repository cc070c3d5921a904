"""The manual as a whole: its commands are run, and its links lead somewhere."""

import re

from tests.support.docs_runner import PAGES, ROOT, sections

SECTIONS = {name: blocks for page in PAGES for name, blocks in sections(page).items()}


def links(page):
    """Where each link to a file of the project leads, as (the file, the anchor)."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_a_test_follows_every_shell_block_that_gives_no_reason_against_it():
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    followed = set(re.findall(r'"([\w/-]+\.md#[\w-]+)"', tests))
    to_run = {block.section for blocks in SECTIONS.values() for block in blocks if block.is_to_run}
    assert to_run - followed == set()


def test_every_link_leads_to_a_file_and_a_heading_that_exist():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and f"{file.relative_to(ROOT)}#{anchor}" not in SECTIONS)
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {file for file, _ in links(readme)} == set()
