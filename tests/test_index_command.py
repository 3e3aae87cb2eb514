import json
import os
import subprocess

import pytest
from running import BIN, configure, found, listed, run
from stores import Chat, claude, codex, json_line

from fzf_ai import __version__, places


def test_the_nine_columns(home):
    chat = Chat(
        1, [("Why\tis it\nslow?", "The \x1b[31mcache\x1b[0m\0is cold. \ud83d"), ("Sure?", "Yes.")], "/work/a\tb"
    )
    path = claude.path(home, chat)
    path.parent.mkdir(parents=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in claude.records(chat)))
    columns = ["claude", chat.id, str(path), "claude", "2026-09-21T14:14:50Z", "4", "/work/a b", "Why is it slow?"]
    assert run("fzf-ai-index").stdout == "\t".join([*columns, "Why is it slow? The cache is cold. ? Sure? Yes.\n"])
    assert run("fzf-ai-index", "--content", "match", "cold").stdout == "\t".join([*columns, "The cache is cold. ?\n"])
    assert run("fzf-ai-index", "--content=none").stdout == "\t".join([*columns, "\n"])


def test_json(home):
    chat = Chat(1, title="Build speed")
    path = codex.write(home, chat)
    assert listed() == [
        {
            "agent": "codex",
            "id": chat.id,
            "source": str(path),
            "cwd": "/work/shop",
            "title": "Build speed",
            "updated": "2026-09-21T14:13:50Z",
            "created": "2026-09-21T14:13:20Z",
            "messages": 2,
            "prompts": 1,
            "automated": False,
            "branch": "main",
            "model": "gpt-6",
            "forked_from": None,
            "resume": ["codex", "resume", chat.id],
        }
    ]


def test_many_records_are_written_as_few_are(home):
    for number in range(1000):
        claude.write(home, Chat(number, [('Größe \u2028 "設定"', "ok")], start=1_790_000_000.25 + number))
    assert run("fzf-ai-index", "--json").stdout.startswith(run("fzf-ai-index", "--json", "--limit", 999).stdout)


def test_automated_runs_are_hidden_before_the_limit_applies(home):
    chats = [Chat(number, start=1_790_000_000 + number, automated=number > 1) for number in range(5)]
    for chat in chats:
        claude.write(home, chat)
    assert found("", "--limit", 1) == [chats[1].id]
    assert found("", "--all") == [chat.id for chat in reversed(chats)]
    assert len(found("is:fork,Automated")) == 3


def test_the_order_is_by_last_message_not_by_file_time(home):
    old, new = Chat(1), Chat(2, start=1_790_100_000)
    os.utime(claude.write(home, new), (1, 1))
    claude.write(home, old, {"type": "last-prompt", "timestamp": "2030-01-01T00:00:00Z"})
    assert found("") == [new.id, old.id]


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["<command-name>/clear</command-name>", "https://example.com/x", "hi", "Fix the login"], "Fix the login"),
        (["[Request interrupted by user]", "https://example.com/x"], "https://example.com/x"),
        (["<command-message>review</command-message>\n<command-name>/review</command-name>"], "/review"),
        (["<command-name>/clear</command-name>"], None),
    ],
)
def test_the_title_is_the_first_meaningful_prompt(home, prompts, title):
    claude.write(home, Chat(1, [(prompt, "Done.") for prompt in prompts]))
    assert [row["title"] for row in listed()] == [title] * bool(title)


def test_a_rename_and_a_phrase_deep_in_a_long_conversation(home):
    chat, padding = Chat(1), "lorem ipsum " * 200_000
    middle = [{"type": "custom-title", "customTitle": "Renamed"}, claude.record(chat, "user", "the purple heron")]
    claude.write(
        home, chat, claude.record(chat, "assistant", padding), *middle, claude.record(chat, "assistant", padding)
    )
    assert [(row["title"], row["messages"]) for row in listed('"purple heron"')] == [("Renamed", 5)]
    assert run("fzf-ai-index").stdout.count("lorem") == 400_000


def test_agents_and_directories_as_arguments(home):
    (home / "real/sub").mkdir(parents=True)
    (home / "link").symlink_to("real")
    inside, beside = Chat(1, cwd=f"{home}/link/sub"), Chat(2, cwd=f"{home}/real-estate")
    claude.write(home, inside)
    codex.write(home, beside)
    for arguments in (["claude"], ["-a", "claude,pi"], ["-agent:codex"], ["-d", "real"], ["-d", "nk/su"]):
        assert [row["id"] for row in listed(*arguments)] == [inside.id], arguments
    assert len(listed("claude", "codex", "cache")) == 2


def test_no_refresh_and_rebuild(home):
    claude.write(home, Chat(1))
    assert len(listed("--no-refresh")) == 1
    claude.write(home, Chat(2))
    assert len(listed("--no-refresh")) == 1
    assert len(listed("--rebuild")) == 2


def test_another_home_leaves_this_one_alone(home, tmp_path, monkeypatch):
    mine, theirs = Chat(1), Chat(2)
    claude.write(home, mine)
    claude.write(tmp_path / "backup", theirs)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{home}/.claude")
    assert found("") == [mine.id]
    assert found("", "--home", tmp_path / "backup") == [theirs.id]
    assert found("", "--no-refresh") == [mine.id]
    assert os.listdir(tmp_path / "backup") == [".claude"]


def test_no_match_and_a_closed_pipe_are_quiet(home):
    claude.write(home, Chat(1, [("x", "word " * 100_000)]))
    result = run("fzf-ai-index", "zzzzzz")
    assert (result.stdout, result.stderr) == ("", "")
    index = subprocess.Popen([BIN / "fzf-ai-index"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    index.stdout.close()
    assert (index.stderr.read(), index.wait()) == (b"", 0)


def test_progress_shows_on_a_terminal(home):
    for number in range(3):
        claude.write(home, Chat(number))
    screen, terminal = os.openpty()
    subprocess.run([BIN / "fzf-ai-index"], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = os.read(screen, 1000)
    assert b"indexing 0 of 3" in shown and shown.endswith(b"\r\x1b[K")


def test_the_picker_prints_rows_when_piped(home):
    claude.write(home, Chat(1))
    assert run("fzf-ai", "cold").stdout.split("\t")[7:] == ["Why is the build slow?", "The cache is cold.\n"]


def test_with_no_store_it_says_where_it_looked():
    result = run("fzf-ai-index")
    assert result.stdout == ""
    assert "~/.claude" in result.stderr and "~/.local/share/opencode" in result.stderr


@pytest.mark.parametrize("program", ["fzf-ai", "fzf-ai-index", "fzf-ai-preview", "fzf-ai-resume"])
def test_help_and_version(program):
    assert run(program, "--version").stdout == f"fzf-ai {__version__}\n"
    assert "--home DIR" in run(program, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--limit", "-1"], "--limit takes a whole number, not '-1'"),
        (["--limit"], "--limit needs a value"),
        (["-a", "cloude"], "--agent is 'cloude'; choose from: claude, codex"),
        (["--jsno"], "unknown option --jsno"),
        (["--home", "/no/such"], "no such directory: /no/such"),
    ],
)
def test_bad_arguments(arguments, message):
    result = run("fzf-ai-index", *arguments, check=False)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_bad_worker_count(monkeypatch):
    monkeypatch.setenv("FZFAI_INDEX_JOBS", "many")
    assert "FZFAI_INDEX_JOBS must be a whole number" in run("fzf-ai-index", check=False).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('yolo = "yes"', "yolo is 'yes'; choose from: never, ask, as-recorded, always"),
        ("yolo = true", "yolo is True; choose from"),
        ('srot = "recent"', "unknown key 'srot' in the file; choose from: scope, place, sort"),
        ("[agents.cloude]", "unknown key 'cloude' in [agents]; choose from: claude"),
        ("[agents.claude]\nflag = []", "unknown key 'flag' in [agents.claude]; choose from: command, flags, roots"),
        ("[agents.claude]\nflags = 3", "agents.claude.flags must be a string or a list of strings"),
        ('[agents.claude]\nroots = ["work"]', "a root must start with / or ~/"),
        ("sort = recent", "line 1, column 8"),
    ],
)
def test_a_wrong_setting_is_named(text, message):
    configure(text)
    result = run("fzf-ai-index", check=False)
    assert result.returncode == 1
    assert message in result.stderr and "config.toml" in result.stderr


def test_a_config_saved_on_windows(home):
    claude.write(home, Chat(1))
    configure(b'\xef\xbb\xbf\r\n[agents.claude]\r\ncommand = "my claude"\r\n')
    assert listed()[0]["resume"][:3] == ["my", "claude", "--resume"]


@pytest.mark.parametrize("kind", ["cache", "config", "data"])
@pytest.mark.parametrize("value", ["", "/some/where"])
def test_our_directories_are_those_of_platformdirs(monkeypatch, kind, value):
    import platformdirs

    monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", value)
    assert places.user_directory(kind) == getattr(platformdirs, f"user_{kind}_dir")("fzf-ai")


def test_a_cut_record_does_not_take_the_next_one_with_it(home):
    chat = Chat(1)
    cut, following = (json_line(claude.record(chat, "user", text)) for text in ("lost words", "the heron"))
    with claude.write(home, chat).open("a") as file:
        file.write(cut[:110] + following)
    result = run("fzf-ai-index")
    assert result.stdout.endswith("The cache is cold. the heron\n")
    assert result.stderr == "fzf-ai: skipped 1 damaged record; see `fzf-ai doctor`\n"
