import psutil
import pytest
from inspecting import refusal
from reporting import answer, printed
from running import calls, configure, fake_agent, found, listed, own_bin, run
from stores import Chat, claude
from terminal import wait_until


@pytest.fixture
def chat(home):
    chat = Chat(1)
    claude.write(home, chat)
    return chat


def summariser(name="claude"):
    fake_agent(
        name, f"open({str(own_bin() / 'stdin')!r}, 'w').write(sys.stdin.read()); print('\\x1b[1mAbout a zeppelin.')"
    )


def request():
    return (own_bin() / "stdin").read_text()


def test_the_default_command_has_no_tools_and_reads_stdin(chat, monkeypatch):
    summariser()
    monkeypatch.setenv("CLAUDECODE", "1")
    configure('yolo = "always"\n[agents.claude]\nflags = "--dangerously-skip-permissions"')
    assert printed("summary", chat.id).endswith("\nAbout a zeppelin.\n")
    (call,) = calls()
    expected = ["claude", "-p", "--model", "haiku", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
    assert call["argv"] == expected
    assert "CLAUDECODE" not in call["env"]
    assert "The cache is cold." in request()


def test_it_is_kept_shown_and_searched_until_the_conversation_changes(home, chat):
    summariser()
    assert found("zeppelin") == calls() == []
    assert [answer("summary", chat.id)["cached"] for _ in range(2)] == [False, True]
    assert found("zeppelin", "--rebuild") == [chat.id]
    assert "About a zeppelin." in run("fzf-ai-preview", chat.id).stdout
    assert "About a zeppelin." in printed("export", chat.id)
    chat.turns.append(("And now?", "Fast."))
    claude.write(home, chat)
    assert found("zeppelin") == []
    assert len(calls()) == 1
    assert not answer("summary", chat.id)["cached"]


def test_deep_sends_more_and_serves_for_both(home):
    chat = Chat(1, [(f"Request {turn}.", "word " * 200) for turn in range(100)])
    claude.write(home, chat)
    summariser()
    printed("summary", chat.id)
    assert "Request 50." not in request()
    printed("summary", chat.id, "--deep")
    assert "Request 50." in request() and "zeppelin" not in request()
    assert answer("summary", chat.id)["deep"] and answer("summary", chat.id, "--deep")["cached"]
    assert not answer("summary", chat.id, "--again")["cached"]
    assert len(calls()) == 3


def test_a_run_that_the_agent_records_is_no_conversation(home, chat):
    summariser("mine")
    configure('summary_command = "mine --quiet"')
    printed("summary", chat.id)
    (call,) = calls()
    assert call["argv"] == ["mine", "--quiet"]
    claude.write(home, Chat(2, [("Its own prompt", "About a zeppelin.")], call["cwd"]))
    claude.write(home, Chat(3, [(request(), "About a zeppelin.")], "/elsewhere"))
    assert [row["id"] for row in listed("--all")] == [chat.id]


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        ("sys.exit('trace\\nNot logged in')", "claude failed with status 1: Not logged in"),
        (None, "claude is not on PATH; install it, or set summary_command"),
    ],
)
def test_a_failure_is_reported_and_not_kept(chat, behaviour, message):
    if behaviour:
        fake_agent("claude", behaviour)
    assert message in refusal("fzf-ai", "summary", chat.id)
    assert "Summary" not in printed("export", chat.id)


def test_an_empty_answer_is_a_failure(chat):
    configure('summary_command = "python -c pass"')
    assert "python printed no summary" in refusal("fzf-ai", "summary", chat.id)


def test_a_time_out_ends_the_agent_and_its_children(home, chat):
    fake_agent(
        "claude", f"import time\nif not os.fork(): open('{home}/pid', 'w').write(str(os.getpid()))\ntime.sleep(600)"
    )
    assert "no summary within 2 s" in refusal("fzf-ai", "summary", chat.id, "--timeout", 2)

    def has_ended():
        try:
            return psutil.Process(int((home / "pid").read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(has_ended)
    assert "--timeout takes 1 to" in refusal("fzf-ai", "summary", chat.id, "--timeout", 0)
