import os

import pytest
from running import allow, calls, fake_agent
from stores import Chat, claude, write_text
from terminal import Terminal, use_current_fzf
from tools import ROOT


@pytest.fixture(params=["bundled fzf", "current fzf"])
def tmux(request, home):
    """A server with the documented key, whose pane is busy with another program; and a client on it."""
    if request.param == "current fzf":
        use_current_fzf()
    allow("cat")
    fake_agent("claude", then="input()")
    for number, project in enumerate(("shop", "blog")):
        (home / project).mkdir()
        claude.write(home, Chat(number, [(f"Tidy the {project}", "Done.")], cwd=str(home / project)))
    [line] = [line for line in (ROOT / "docs/shell.md").read_text().splitlines() if line.startswith("bind-key")]
    os.chdir(home / "blog")
    with Terminal(["cat"], inside_tmux=True) as server:
        server.tmux("source-file", write_text(home / "tmux.conf", line + "\n"))
        server.type("busy\r")
        with server.attach() as client:
            client.wait_for("busy")
            client.press("C-b", "a")
            client.wait_for("2 conversations")
            yield server, client


def programs(server):
    return server.tmux("list-windows", "-F", "#{pane_current_command}").split()


def test_the_agent_gets_a_new_window(tmux, home):
    server, client = tmux
    client.type("shop")
    client.wait_for("1 conversation")
    client.press("Enter")
    client.wait_for("fake claude started", absent=["1 conversation"])
    assert [(call["argv"], call["cwd"]) for call in calls()] == [(["claude", "--resume", Chat(0).id], f"{home}/shop")]
    assert len(programs(server)) == 2 and programs(server)[0] == "cat"


def test_it_knows_the_directory_of_the_pane(tmux):
    _, client = tmux
    client.press("C-t")
    client.wait_for("1 conversation", "Tidy the blog", absent=["Tidy the shop"])


def test_cancelling_closes_the_popup(tmux):
    server, client = tmux
    client.press("Escape")
    client.wait_for("busy", absent=["2 conversations"])
    assert programs(server) == ["cat"]
    assert not calls()
