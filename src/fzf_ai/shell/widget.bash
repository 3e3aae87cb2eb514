# fzf-ai for bash. In ~/.bashrc:  eval "$(fzf-ai init bash)"
#
# A key cannot both run a function and submit the line, so it is bound to a macro. The macro's steps are private
# key sequences, which the user's own bindings leave alone.

_fzf_ai_bind_everywhere() {
  [[ $- == *i* ]] || return 0
  local keymap
  for keymap in emacs vi-insert vi-command; do
    bind -m "$keymap" "$@"
  done
}

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
  _fzf_ai_pick() {
    local line
    _fzf_ai_typed=$READLINE_LINE _fzf_ai_cursor=$READLINE_POINT
    if line=$(command fzf-ai --print </dev/tty) && [[ -n $line ]]; then
      READLINE_LINE=$line
      READLINE_POINT=${#READLINE_LINE}
      _fzf_ai_bind_everywhere '"\C-x\C-_fs": accept-line'
    else
      _fzf_ai_bind_everywhere '"\C-x\C-_fs": ""'
    fi
  }

  _fzf_ai_restore() {
    READLINE_LINE=$_fzf_ai_typed READLINE_POINT=$_fzf_ai_cursor
  }

  _fzf_ai_bind_everywhere -x '"\C-x\C-_fp": _fzf_ai_pick'
  _fzf_ai_bind_everywhere -x '"\C-x\C-_fr": _fzf_ai_restore'

  fzf-ai-bind() {
    _fzf_ai_bind_everywhere "\"$1\": "'"\C-x\C-_fp\C-x\C-_fs\C-x\C-_fr"'
  }
else
  # In macOS's bash 3.2 a function cannot edit the line. The macro cuts it, runs this, and pastes it back.
  fzf-ai-widget() {
    local line
    line=$(command fzf-ai --print </dev/tty) && [[ -n $line ]] || return 0
    history -s -- "$line"
    printf '%s\n' "$line"
    eval -- "$line"
  }

  _fzf_ai_bind_everywhere '"\C-x\C-_fe": end-of-line'
  _fzf_ai_bind_everywhere '"\C-x\C-_fu": unix-line-discard'
  _fzf_ai_bind_everywhere '"\C-x\C-_fy": yank'
  _fzf_ai_bind_everywhere '"\C-x\C-_fh": backward-delete-char'

  fzf-ai-bind() {
    [[ $- == *i* ]] || return 0
    # The space is there so that even an empty line has something to cut.
    local steps='\C-x\C-_fe \C-x\C-_fu fzf-ai-widget\C-m\C-x\C-_fy\C-x\C-_fh'
    _fzf_ai_bind_everywhere "\"$1\": \"$steps\""
    bind -m vi-command "\"$1\": \"A$steps\""
  }
fi
