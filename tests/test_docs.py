import re

from running import configure, listed
from stores import Chat, claude
from tools import ROOT, key_docs


def test_the_key_table_is_current():
    assert key_docs.HEADING in key_docs.PAGE.read_text()
    assert key_docs.PAGE.read_text() == key_docs.updated_page(), "run `make docs`"


def test_the_example_config_works(home):
    claude.write(home, chat := Chat(1))
    configure(re.search(r"```toml\n(.*?)```", (ROOT / "docs/config.md").read_text(), re.S)[1])
    assert listed()[0]["resume"] == ["my-wrapper", "claude", "--resume", chat.id, "--model", "opus"]


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [page.parent / target for page in pages for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert [link for link in links if not link.exists()] == []
    assert set(ROOT.glob("docs/*.md")) <= set(links)
