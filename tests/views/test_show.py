import pytest
from inspecting import refusal
from reporting import START, answer, counted_claude, counted_codex, printed
from stores import Chat, claude, codex, store

from fzf_ai.agents.registry import BUILT_IN
from fzf_ai.views.timeline import commits


@pytest.mark.parametrize("agent", [agent.name for agent in BUILT_IN])
def test_every_agent_in_every_view(home, agent):
    store(agent).write(home, Chat(1, cwd=str(home)))
    (id,) = [item["id"] for item in answer("recover", 999_999)["items"]]
    transcript = [(message["role"], message["text"]) for message in answer("show", id)["transcript"]]
    assert transcript == [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]
    assert answer("show", id, "--xray")["xray"]["prompts"] == 1
    assert "**User:** Why is the build slow?" in printed("show", id, "--timeline")
    assert "> The cache is cold." in printed("export", id)
    assert answer("stats")["agents"][agent]["messages"] == 2
    assert answer("stats")["agents"][agent]["bytes"] > 0


def test_markdown(home):
    chat = Chat(1, [("Fix this:\n```py\nx = \x1b[31m1", "Done.")], title="Fixing", start=START)
    claude.write(home, chat)
    assert printed("show", chat.id[:8]) == (
        f"# Fixing\n\n- Conversation: `claude:{chat.id}`, 2 messages\n- Directory: `/work/shop`, on `main`\n"
        "- Time: 2026-09-21 14:13 to 2026-09-21 14:13\n\n"
        "## User · 2026-09-21 14:13\n\nFix this:\n```py\nx = 1\n```\n\n"
        "## Assistant · 2026-09-21 14:13\n\nDone.\n"
    )


def test_messages_around_a_keyword(home):
    turns = [(f"ask {number}", "the Websocket" if number in (2, 3, 8) else "fine") for number in range(10)]
    chat = Chat(1, turns)
    claude.write(home, chat)

    def numbers(*arguments):
        return [message["number"] for message in answer("show", chat.id, *arguments)["transcript"]]

    assert numbers("-q", "socket") == [5, 6, 7, 8, 9, 17, 18, 19]
    assert numbers("-q", "socket", "-C", 0) == [6, 8, 18]
    assert "*[7 messages left out]*" in printed("show", chat.id, "-q", "socket")
    assert "showing websocket" in printed("show", chat.id, "-q", "websokcet")
    assert "No message matches" in printed("show", chat.id, "-q", "zebra")


def test_tool_calls_on_request(home):
    chat = counted_claude(home)
    assert "Makefile" not in printed("show", chat.id)
    assert "- `Edit /work/shop/Makefile`" in printed("show", chat.id, "--tools")


def test_timeline(home):
    steps = answer("show", counted_claude(home).id, "--timeline")["timeline"]
    assert [tuple(step.values()) for step in steps] == [
        ("2026-09-21T14:13:20Z", "instruction", "Why is the build slow?"),
        ("2026-09-21T14:13:40Z", "edit", "Makefile"),
        ("2026-09-21T15:13:20Z", "instruction", "Commit it"),
        ("2026-09-21T15:13:30Z", "commit", "Warm the cache"),
    ]


@pytest.mark.parametrize(
    ("command", "subjects"),
    [
        ('git add . && git commit -m "Say \\"hi\\"; twice" && git push', ['Say "hi"; twice']),
        ('git commit -m "$(cat <<\'EOF\'\nAdd retries\n\nIt\'s "safe".\nEOF\n)"', ["Add retries"]),
        ("git commit -F - <<EOF\nFrom stdin\nEOF", ["From stdin"]),
        ("A=1 git -C 'my repo' -c a=b commit --message=One; git commit -qm Two", ["One", "Two"]),
        ("git commit -m 'Use a << b\n\nBody'", ["Use a << b"]),
        ("git commit --amend --no-edit", ["git commit --amend --no-edit"]),
        ("echo 'git commit' | grep commit; git log --grep commit; git commit-tree x", []),
        ("git commit --dry-run", []),
    ],
)
def test_commits_in_a_command(command, subjects):
    assert list(commits(command)) == subjects


def test_xray_counts_a_repeated_usage_once(home):
    chat = counted_claude(home)
    assert answer("show", chat.id, "--xray")["xray"] == {
        "started": "2026-09-21T14:13:20Z",
        "ended": "2026-09-21T15:14:00Z",
        "duration_seconds": 3640,
        "active_seconds": 70,
        "prompts": 2,
        "replies": 2,
        "tokens": {"input": 1530, "output": 100, "cached": 9000},
        "cost_usd": None,
        "model": "claude-opus-5",
        "branches": ["main", "fast"],
        "commits": 1,
        "tools": {"Edit": 2, "Bash": 1},
        "edits": {"Makefile": 2},
    }
    assert "- Duration: 1h 40s, of which 1m 10s active" in printed("show", chat.id, "--xray")


def test_xray_of_a_fork_leaves_out_its_parents_tokens(home):
    tokens = [answer("show", chat.id, "--xray")["xray"]["tokens"] for chat in counted_codex(home)]
    assert tokens == [{"input": 600, "output": 50, "cached": 400}, {"input": 200, "output": 25, "cached": 300}]


def family(chat):
    return [(link["id"], link["depth"], link["relation"]) for link in answer("show", chat.id, "--thread")["thread"]]


def test_thread_from_any_member(home):
    root, child, sibling, grandchild, stranger = (Chat(number, start=START + number) for number in range(5))
    for chat, parent in ((root, None), (child, root), (sibling, root), (grandchild, child), (stranger, None)):
        codex.write(home, chat, forked_from_id=parent and parent.id)
    expected = [(root.id, 0, None), (child.id, 1, "fork"), (grandchild.id, 2, "fork"), (sibling.id, 1, "fork")]
    assert family(root) == family(grandchild) == expected
    assert "No fork or continuation is known" in printed("show", stranger.id, "--thread")
    codex.delete(home, root)
    assert family(sibling) == expected
    assert "no longer in its store" in printed("show", sibling.id, "--thread")


def test_thread_of_a_fork_that_names_no_parent(home):
    first = Chat(1)
    copy, other = Chat(2, [*first.turns, ("And now?", "Fast.")]), Chat(3, [("Something else", "Yes.")])
    for chat in (first, copy, other):
        claude.write(home, chat)
    assert family(copy) == [(first.id, 0, None), (copy.id, 1, "same start")]


def test_thread_with_a_loop_ends(home):
    one, two = Chat(1), Chat(2)
    codex.write(home, one, forked_from_id=two.id)
    codex.write(home, two, forked_from_id=one.id)
    assert family(one) == [(two.id, 0, None), (one.id, 1, "fork")]


def test_bad_arguments(home):
    counted_codex(home)
    assert "no conversation has the id 'zzz'" in refusal("fzf-ai", "show", "zzz")
    assert "fits 2 conversations" in refusal("fzf-ai", "show", "a000")
    assert "cannot be combined" in refusal("fzf-ai", "show", "a000", "--xray", "--thread")
    assert "--xray does not show" in refusal("fzf-ai", "show", "a000", "--xray", "-q", "word")
    assert "--context needs --query" in refusal("fzf-ai", "show", "a000", "-C", 3)
