import re
import time

import pytest
from running import allow, configure, fake_agent, run
from stores import Chat, claude, codex
from terminal import Terminal, use_current_fzf, wait_until


class Picker(Terminal):
    def open(self, *arguments, until="conversation"):
        self.run("fzf-ai", *arguments)
        self.wait_for(until)

    def rows(self):
        return [line for line in self.screen().splitlines() if re.match(r"..(claude|codex) +(now|\d+[a-z])", line)]

    def wait_for_rows(self, *titles):
        def ready():
            rows = self.rows()
            return len(rows) == len(titles) and all(title in row for title, row in zip(titles, rows, strict=True))

        wait_until(ready, lambda: f"wanted the rows {titles} on:\n{self.screen()}")

    def wait_for_cursor(self, title):
        wait_until(lambda: any(row[0] == "▶" and title in row for row in self.rows()), self.screen)

    def search(self, query):
        self.press("C-u")
        self.type(query)


@pytest.fixture(params=["bundled", "current"])
def start(request):
    """Makes a terminal with a shell in it, in which the picker uses the bundled fzf or a current one."""
    if request.param == "current":
        use_current_fzf()
    allow("cat", "mkfifo")
    terminals = []

    def start(**options):
        terminals.append(Picker(**options))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


@pytest.fixture
def chats(home):
    """Three conversations and an automated run, indexed. Newest first: Alpha, Beta, Gamma."""
    now = time.time()
    for name in ("shop", "hooks"):
        (home / name).mkdir()
    long = [(f"question {turn}", f"answer {turn}") for turn in range(60)]
    long[10], long[40] = ("first heron", "noted"), ("second heron", "noted")
    chats = {
        "alpha": Chat(1, [("Why is the build slow?", "The cache is cold.")], f"{home}/shop", "Alpha", now - 100),
        "beta": Chat(
            2, [("Plan the retry", "A pelican with jitter in the shop.")], f"{home}/hooks", "Beta", now - 9000
        ),
        "gamma": Chat(3, long, f"{home}/shop", "Gamma", now - 900_000),
        "robot": Chat(4, [("Print the changelog", "Done.")], f"{home}/hooks", "Robot", now - 2e6, automated=True),
    }
    for name, chat in chats.items():
        (codex if name == "beta" else claude).write(home, chat)
    fake_agent("claude")
    fake_agent("codex")
    configure("")
    run("fzf-ai-index")
    return chats


@pytest.fixture
def picker(start, chats):
    terminal = start()
    terminal.open(until="3 conversations")
    return terminal
