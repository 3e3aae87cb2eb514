import pytest
from reporting import answer, chat_in, counted_claude, counted_codex, printed, repository, unanswered
from running import BIN, run
from stores import Chat, claude, codex, store
from terminal import Terminal


@pytest.fixture
def counted(home):
    claude.write(home, Chat(9, automated=True))
    return counted_claude(home), *counted_codex(home)


def test_counts(home, counted):
    numbers, (chat, parent, fork) = answer("stats"), counted
    assert numbers.pop("index_bytes") > 0
    assert numbers == {
        "conversations": 3,
        "messages": 8,
        "prompts": 4,
        "tokens": {"input": 2330, "output": 175, "cached": 9700},
        "first": "2026-09-21T14:13:20Z",
        "last": "2026-09-23T14:13:50Z",
        "agents": {
            "codex": {
                "files": 2,
                "bytes": codex.path(home, parent).stat().st_size + codex.path(home, fork).stat().st_size,
                "conversations": 2,
                "messages": 4,
                "prompts": 2,
                "tokens": {"input": 800, "output": 75, "cached": 700},
            },
            "claude": {
                "files": 1,
                "bytes": claude.path(home, chat).stat().st_size,
                "conversations": 1,
                "messages": 4,
                "prompts": 2,
                "tokens": {"input": 1530, "output": 100, "cached": 9000},
            },
        },
        "prompts_by_weekday": {"Mon": 2, "Tue": 1, "Wed": 1, "Thu": 0, "Fri": 0, "Sat": 0, "Sun": 0},
        "prompts_by_hour": [0] * 14 + [3, 1] + [0] * 8,
        "prompts_by_day": {"2026-09-21": 2, "2026-09-22": 1, "2026-09-23": 1},
        "directories": {"/work/lib": 2, "/work/shop": 1},
        "models": {"gpt-6": 2, "claude-opus-5": 1},
        "tools": {"Edit": 2, "Bash": 1},
        "habits": {
            "mean_prompt_characters": (22 + 9 + 15 + 18) / 4,
            "mean_turns": 1.3,
            "median_turns": 1,
            "most_turns": 2,
            "tool_calls_per_prompt": 0.8,
            "conversations_by_turns": {"1": 2, "2-5": 1, "6-20": 0, "21+": 0},
        },
        "notes": [],
    }


def test_days_and_hours_are_local(counted, monkeypatch):
    monkeypatch.setenv("TZ", "ACST-9:30")
    numbers = answer("stats")
    assert numbers["prompts_by_hour"] == [1] + [0] * 22 + [3]
    assert numbers["prompts_by_day"] == {"2026-09-21": 1, "2026-09-22": 2, "2026-09-23": 1}


def test_a_query_narrows_it(counted):
    for arguments, count in ((["parser"], 1), (["codex"], 2), (["-d", "shop"], 1), (["--all"], 4), (["zebra"], 0)):
        assert answer("stats", *arguments)["conversations"] == count
    assert printed("stats", "zebra") == "No conversations.\n"
    assert "showing parser" in run("fzf-ai", "stats", "parsre").stderr


def test_no_store():
    assert printed("stats") == "No conversations.\n"


def test_a_database_counts_once(home):
    for number in range(3):
        store("goose").write(home, Chat(number))
    (database,) = home.rglob("sessions.db")
    share = answer("stats")["agents"]["goose"]
    assert (share["conversations"], share["files"], share["bytes"]) == (3, 1, database.stat().st_size)


def test_the_charts(counted):
    text = printed("stats")
    assert f"  Mon  2 {'█' * 40}\n  Tue  1 {'█' * 20}\n" in text
    assert f"  Mon {'·' * 52}█\n  Tue {'·' * 52}▒\n  Wed {'·' * 52}▒\n  Thu {'·' * 52}\n" in text
    assert "peak 3 at 14h" in text
    assert "\x1b" not in text


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize("columns", [50, 80])
def test_on_a_terminal(home, counted, monkeypatch, columns, colour):
    chat_in(home, repository(home / ("long-" * 20), 7), 1, "A long title " * 20, unanswered)
    if not colour:
        monkeypatch.setenv("NO_COLOR", "1")
    script = "fzf-ai stats; fzf-ai recover; fzf-ai dirty; echo END; read line"
    with Terminal(["sh", "-c", script], columns, 120) as terminal:
        lines = terminal.wait_for("Totals", "Stopped at", "and 2 more", "END").splitlines()
        assert ("\x1b[" in terminal.screen(colours=True)) == colour
    assert [line for line in lines if len(line.rstrip()) > columns and "--resume" not in line] == []


def test_it_imports_nothing_slow(counted):
    printed("stats")
    report = run("python", "-X", "importtime", BIN / "fzf-ai", "stats").stderr
    at_start = run("python", "-X", "importtime", "-c", "pass").stderr
    imported, unavoidable = ({line.split()[-1] for line in text.splitlines()} for text in (report, at_start))
    slow = {"re", "typing", "dataclasses", "pathlib", "rich", "json"}
    assert "fzf_ai.views.statistics" in imported
    assert slow & (imported - unavoidable) == set()
